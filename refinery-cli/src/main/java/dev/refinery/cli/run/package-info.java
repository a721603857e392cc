/** The {@code run} command: landing files, and supervising the jobs. */
@NullMarked
package dev.refinery.cli.run;

import org.jspecify.annotations.NullMarked;
