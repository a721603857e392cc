package dev.refinery.lake.log;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.model.stored.TableProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;

/**
 * The snapshots that a job needs, which expiry spares: those that its last commit names, and those
 * that a consumer has announced on its log for a long read or delivery.
 */
public final class ReadClaims {

  /** Nothing takes such a claim back but the next one, since its process may have been killed. */
  private static final Duration DELIVERY_MAX = Duration.ofDays(2);

  /** An announcement lapses once the consumer has committed something later. */
  record Reading(long commit, Collection<Long> snapshots) {}

  record Delivering(long untilMillis, Collection<Long> snapshots) {}

  private ReadClaims() {}

  public static void announce(Lake lake, TableName log, long commit, Collection<Long> snapshots) {
    Json.setProperty(lake.load(log), TableProperty.READING, new Reading(commit, snapshots));
  }

  public static void announceDelivery(Lake lake, TableName log, String destination, Commit commit) {
    Delivering claim =
        new Delivering(
            Instant.now().plus(DELIVERY_MAX).toEpochMilli(), commit.snapshots().values());
    lake.load(log)
        .updateProperties()
        .set(TableProperty.DELIVERING.key(destination), Json.write(claim))
        .commit();
  }

  public static Set<Long> of(Lake lake, TableName log) {
    Set<Long> snapshots = new HashSet<>();
    Optional<Commit> last = CommitLog.last(lake, log);
    last.ifPresent(commit -> snapshots.addAll(commit.snapshots().values()));
    long committed = last.map(Commit::upstreamCommit).orElse(0L);
    Map<String, String> properties = lake.find(log).map(Table::properties).orElse(Map.of());
    TableProperty.DELIVERING.membersIn(properties).values().stream()
        .map(json -> Json.read(json, Delivering.class))
        .filter(delivering -> delivering.untilMillis() > System.currentTimeMillis())
        .forEach(delivering -> snapshots.addAll(delivering.snapshots()));
    TableProperty.READING
        .in(properties)
        .map(json -> Json.read(json, Reading.class))
        .filter(reading -> reading.commit() >= committed)
        .ifPresent(reading -> snapshots.addAll(reading.snapshots()));
    return snapshots;
  }
}
