package dev.refinery.bench.workload;

/** A Kafka record whose key and value are JSON. */
public record Event(String topic, String key, String value) {
  public static final String PARTS = "parts";
  public static final String LINE_ITEMS = "line_items";
}
