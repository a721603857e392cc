/** Runs projects on real Flink clusters. */
@NullMarked
package dev.refinery.cluster;

import org.jspecify.annotations.NullMarked;
