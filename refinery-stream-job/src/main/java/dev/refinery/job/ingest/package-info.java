/**
 * Takes records in. {@code Ingest} takes the {@code Bootstrap} and Kafka's records, fills the raw
 * table, and has a {@code RecordProcessor} make rows and rejects.
 */
@NullMarked
package dev.refinery.job.ingest;

import org.jspecify.annotations.NullMarked;
