package dev.refinery.model;

import java.util.List;

/** The columns that say where a record came from, in raw, source and reject tables. */
public final class PositionColumns {
  public static final String PARTITION = "_kafka_partition";
  public static final String OFFSET = "_kafka_offset";
  public static final String TIMESTAMP = "_kafka_timestamp";
  public static final String FILE = "_source_file";
  public static final String ROW = "_source_row";

  /**
   * The highest timestamp of the partition up to the record, which orders keys across partitions.
   */
  public static final String MAX_TIMESTAMP = "_kafka_max_timestamp";

  public static final List<String> ALL =
      List.of(PARTITION, OFFSET, TIMESTAMP, FILE, ROW, MAX_TIMESTAMP);

  /** Follows the others in a Debezium source's table: when the connector read the change. */
  public static final String DEBEZIUM_TIME = "_debezium_time";

  private PositionColumns() {}
}
