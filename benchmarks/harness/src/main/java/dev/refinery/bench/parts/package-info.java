/** The parts of the benchmark. */
@NullMarked
package dev.refinery.bench.parts;

import org.jspecify.annotations.NullMarked;
