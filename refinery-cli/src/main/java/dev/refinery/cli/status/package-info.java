/** What {@code status} finds out about a project, without changing it. */
@NullMarked
package dev.refinery.cli.status;

import org.jspecify.annotations.NullMarked;
