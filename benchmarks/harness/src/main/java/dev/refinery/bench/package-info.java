/** The benchmark's command line. */
@NullMarked
package dev.refinery.bench;

import org.jspecify.annotations.NullMarked;
