/** Reads what contenders wrote, with each format's stock library. */
@NullMarked
package dev.refinery.bench.lake;

import org.jspecify.annotations.NullMarked;
