/** A PostgreSQL table into Kafka, through Debezium's connector: a snapshot, then its changes. */
@NullMarked
package dev.refinery.ingest.postgres;

import org.jspecify.annotations.NullMarked;
