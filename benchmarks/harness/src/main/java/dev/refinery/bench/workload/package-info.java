/** The events, and the tables that they must give. */
@NullMarked
package dev.refinery.bench.workload;

import org.jspecify.annotations.NullMarked;
