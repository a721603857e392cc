/**
 * The way into Kafka: a project's topics, and transactions that record how far an input is read.
 */
@NullMarked
package dev.refinery.ingest;

import org.jspecify.annotations.NullMarked;
