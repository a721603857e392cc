/**
 * A job as many small steps, which share a few Flink operators: one for each exchange in its
 * longest path.
 */
@NullMarked
package dev.refinery.runtime.flow;

import org.jspecify.annotations.NullMarked;
