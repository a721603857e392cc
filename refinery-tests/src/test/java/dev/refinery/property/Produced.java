package dev.refinery.property;

import org.jspecify.annotations.Nullable;

/** A record that Kafka has acknowledged. A null value is a tombstone. */
public record Produced(
    String source,
    int partition,
    long offset,
    long timestamp,
    @Nullable String key,
    @Nullable String value) {}
