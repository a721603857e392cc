/**
 * Works a project's tables out in batch, on Flink's batch operators. It starts at {@code
 * BatchEvaluator}.
 */
@NullMarked
package dev.refinery.batch;

import org.jspecify.annotations.NullMarked;
