package dev.refinery.lake;

import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * The snapshots that a job needs, which expiry spares: those that its last commit names, and those
 * that a consumer has announced on its log before a long read.
 */
public final class ReadClaims {
  private static final String READING = "refinery.reading";

  /** An announcement lapses once the consumer has committed something later. */
  record Reading(long commit, Collection<Long> snapshots) {}

  private ReadClaims() {}

  public static void announce(Lake lake, TableName log, long commit, Collection<Long> snapshots) {
    lake.load(log)
        .updateProperties()
        .set(READING, Json.write(new Reading(commit, snapshots)))
        .commit();
  }

  public static Set<Long> of(Lake lake, TableName log) {
    Set<Long> snapshots = new HashSet<>();
    Optional<Commit> last = CommitLog.last(lake, log);
    last.ifPresent(commit -> snapshots.addAll(commit.snapshots().values()));
    long committed = last.map(Commit::upstreamCommit).orElse(0L);
    lake.find(log)
        .map(table -> table.properties().get(READING))
        .map(json -> Json.read(json, Reading.class))
        .filter(reading -> reading.commit() >= committed)
        .ifPresent(reading -> snapshots.addAll(reading.snapshots()));
    return snapshots;
  }
}
