/** The peers that run on Flink SQL. */
@NullMarked
package dev.refinery.bench.flink;

import org.jspecify.annotations.NullMarked;
