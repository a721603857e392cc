/** The {@code refinery} command. */
@NullMarked
package dev.refinery.cli;

import org.jspecify.annotations.NullMarked;
