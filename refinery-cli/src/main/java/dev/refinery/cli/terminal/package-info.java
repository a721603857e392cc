/** A command's streams, its line of progress and Ctrl-C. */
@NullMarked
package dev.refinery.cli.terminal;

import org.jspecify.annotations.NullMarked;
