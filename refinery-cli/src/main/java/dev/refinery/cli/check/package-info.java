/** The command {@code check}: a run's planning, without the run. */
@NullMarked
package dev.refinery.cli.check;

import org.jspecify.annotations.NullMarked;
