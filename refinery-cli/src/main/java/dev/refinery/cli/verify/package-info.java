/** The {@code verify} command. */
@NullMarked
package dev.refinery.cli.verify;

import org.jspecify.annotations.NullMarked;
