package dev.refinery.lake;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A consistent cut: one row of a commit log.
 *
 * @param fingerprint identifies the plan whose state the checkpoint holds
 * @param date the value of CURRENT_DATE in all its tables
 * @param upstreamCommit in a consumer's log, the phase 1 commit that it reflects
 * @param snapshots by qualified table name; a consumer's also has the tables that it read
 * @param rows the live rows of each table that the job writes
 * @param paused by qualified name, the tables whose snapshots, if any, are of an earlier commit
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
    LocalDate date,
    Map<String, Pause> paused)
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
        LocalDate.ofInstant(committedAt, ZoneOffset.UTC),
        Map.of());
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
        other,
        paused);
  }

  public Commit pausing(Map<String, Pause> tables) {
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
        date,
        tables);
  }

  /** The pauses to tell a user of. A source's companion tables only share its own. */
  public Map<String, Pause> pausesToShow() {
    return Maps.filterKeys(paused, table -> !TableName.isCompanion(table));
  }

  public boolean pauses(TableName table) {
    return paused.containsKey(table.toString());
  }

  /** For a reader of these tables: one that is paused, and so keeps it from taking this commit. */
  public Optional<TableName> pausedAmong(Collection<TableName> tables) {
    return tables.stream().filter(this::pauses).findFirst();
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
