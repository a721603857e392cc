/** A broker on loopback that holds the workload. */
@NullMarked
package dev.refinery.bench.kafka;

import org.jspecify.annotations.NullMarked;
