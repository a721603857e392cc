package dev.refinery.lake;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A consistent cut: one row of a commit log.
 *
 * @param fingerprint identifies the plan whose state the checkpoint holds
 * @param date the value of CURRENT_DATE in all its tables
 * @param upstreamCommit in a consumer's log, the phase 1 commit that it reflects
 * @param snapshots by qualified table name; a consumer's also has the tables that it read
 * @param rows the live rows of each table that the job writes
 */
public record Commit(
    long id,
    Instant committedAt,
    String epoch,
    long checkpoint,
    String fingerprint,
    @Nullable Long upstreamCommit,
    Offsets offsets,
    Map<String, Long> snapshots,
    Map<String, Long> rows,
    LocalDate date)
    implements Serializable {

  /** A commit whose tables use no date has that of its own day. */
  public Commit(
      long id,
      Instant committedAt,
      String epoch,
      long checkpoint,
      String fingerprint,
      @Nullable Long upstreamCommit,
      Offsets offsets,
      Map<String, Long> snapshots,
      Map<String, Long> rows) {
    this(
        id,
        committedAt,
        epoch,
        checkpoint,
        fingerprint,
        upstreamCommit,
        offsets,
        snapshots,
        rows,
        LocalDate.ofInstant(committedAt, ZoneOffset.UTC));
  }

  public Commit on(LocalDate other) {
    return new Commit(
        id,
        committedAt,
        epoch,
        checkpoint,
        fingerprint,
        upstreamCommit,
        offsets,
        snapshots,
        rows,
        other);
  }

  public boolean has(TableName table) {
    return snapshots.containsKey(table.toString());
  }

  public long snapshot(TableName table) {
    return requireNonNull(snapshots.get(table.toString()), () -> table + " is not in commit " + id);
  }

  public long rows(TableName table) {
    return rows.getOrDefault(table.toString(), 0L);
  }
}
