/** The entry point in Flink's application mode. */
@NullMarked
package dev.refinery.cli.cluster;

import org.jspecify.annotations.NullMarked;
