package dev.refinery.bench.kafka;

/** Where an event is in Kafka. */
public record Position(String topic, int partition, long offset) {}
