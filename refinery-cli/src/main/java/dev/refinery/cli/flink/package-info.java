/** Flink inside the command's own process. */
@NullMarked
package dev.refinery.cli.flink;

import org.jspecify.annotations.NullMarked;
