/** A job's tables as a value, and the evaluator that makes a streaming job of them. */
@NullMarked
package dev.refinery.runtime.graph;

import org.jspecify.annotations.NullMarked;
