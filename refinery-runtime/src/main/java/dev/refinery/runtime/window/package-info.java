/** Window functions and Top-N, over partitions that are kept in order. */
@NullMarked
package dev.refinery.runtime.window;

import org.jspecify.annotations.NullMarked;
