/** Debezium's change events, as Kafka Connect's converters write them. */
@NullMarked
package dev.refinery.schemas.decode.debezium;

import org.jspecify.annotations.NullMarked;
