package dev.refinery.model;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One Kafka topic and the table made from it.
 *
 * @param partitions used only when the topic has to be created
 * @param key empty for an append-only source, and until a database has said what it is
 * @param history whether its past revisions are kept too, in {@link #historyName}
 * @param evolve whether its columns go on following its records once it has rows
 * @param maxRejects the share of a run's new records, from 0 to 1, that may be rejected
 */
public record Source(
    String name,
    Place place,
    String topic,
    int partitions,
    Format format,
    @Nullable FileInput files,
    @Nullable PostgresInput postgres,
    List<String> key,
    @Nullable String orderBy,
    @Nullable Sql deleteWhen,
    boolean history,
    List<Pin> pins,
    boolean evolve,
    List<Rule> rules,
    List<Reference> references,
    double maxRejects,
    List<PartitionField> partitionBy,
    Retention retain)
    implements Serializable {

  /** The field with which Debezium's flattening marks a delete. */
  public static final String DELETED = "__deleted";

  private static final int MAX_REJECTS_FROM = 100;

  /** How the records in the topic are written. */
  public enum Format {
    JSON,
    AVRO,
    DEBEZIUM_JSON,
    DEBEZIUM_AVRO;

    /** Whether its records name their schemas by a registry's ids. */
    public boolean needsRegistry() {
      return this == AVRO || this == DEBEZIUM_AVRO;
    }

    public boolean isDebezium() {
      return this == DEBEZIUM_JSON || this == DEBEZIUM_AVRO;
    }
  }

  /** How long the topic and the raw table keep a record; null leaves each to its default. */
  public record Retention(@Nullable Duration staging, @Nullable Duration raw)
      implements Serializable {
    public static final Retention DEFAULT = new Retention(null, null);
  }

  /** One that no project declares: it has no rules, and any share of it may be rejected. */
  public static Source plain(
      String name,
      Place place,
      Format format,
      @Nullable FileInput files,
      List<String> key,
      List<Pin> pins) {
    return new Source(
        name,
        place,
        name,
        1,
        format,
        files,
        null,
        key,
        null,
        null,
        false,
        pins,
        true,
        List.of(),
        List.of(),
        1,
        List.of(),
        Retention.DEFAULT);
  }

  public Source withKey(List<String> columns) {
    return with(columns, pins);
  }

  public Source withPins(List<Pin> others) {
    return with(key, others);
  }

  private Source with(List<String> columns, List<Pin> pinned) {
    return new Source(
        name,
        place,
        topic,
        partitions,
        format,
        files,
        postgres,
        List.copyOf(columns),
        orderBy,
        deleteWhen,
        history,
        pinned,
        evolve,
        rules,
        references,
        maxRejects,
        partitionBy,
        retain);
  }

  /** What it does with records given as plain JSON: no input, references or partitions. */
  public Source forGivenJson() {
    return new Source(
        name,
        place,
        topic,
        1,
        Format.JSON,
        null,
        null,
        key,
        orderBy,
        deleteWhen,
        history,
        pins,
        evolve,
        rules,
        List.of(),
        1,
        List.of(),
        retain);
  }

  /** Whether this many rejects among some records exceed {@code max_rejects}. A few say little. */
  public boolean tooManyRejects(long rejected, long records) {
    return records >= MAX_REJECTS_FROM && (double) rejected / records > maxRejects;
  }

  /** Whether a record's {@link #DELETED} can delete its key. */
  public boolean deletesByMark() {
    return keyed() && deleteWhen == null;
  }

  public String historyName() {
    return name + "_history";
  }

  /** The tables that it gives in phase 1. */
  public List<String> tableNames() {
    return history ? List.of(name, historyName()) : List.of(name);
  }

  public boolean keyed() {
    return !key.isEmpty();
  }
}
