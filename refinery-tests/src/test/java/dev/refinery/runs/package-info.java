/** What a run makes of a project, through real Kafka, Flink and Iceberg. */
@NullMarked
package dev.refinery.runs;

import org.jspecify.annotations.NullMarked;
