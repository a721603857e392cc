/**
 * Takes records in. {@code KafkaIngest} reads the {@code Bootstrap} and then Kafka, fills the raw
 * table, and has a {@code RecordProcessor} make rows and rejects.
 */
@NullMarked
package dev.refinery.job.ingest;

import org.jspecify.annotations.NullMarked;
