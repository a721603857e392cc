/** A status as one HTML page that needs no network and runs no script. */
@NullMarked
package dev.refinery.cli.status.page;

import org.jspecify.annotations.NullMarked;
