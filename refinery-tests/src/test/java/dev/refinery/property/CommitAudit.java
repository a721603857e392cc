package dev.refinery.property;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.refinery.testing.Cut;
import dev.refinery.testing.TableHistory;
import dev.refinery.testing.Warehouse;
import dev.refinery.testing.Warehouse.LoggedCommit;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Compares all that has been committed with the {@link Oracle}. */
public final class CommitAudit {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String CONSUMER_TABLES = "shop_mart.";

  private final Scope scope;
  private final Map<String, Answer> empty;
  private final Set<String> known;
  private final Warehouse warehouse;
  private final Supplier<List<Produced>> produced;
  private final Set<Claim> compared = new HashSet<>();
  private final Set<Claim> expired = ConcurrentHashMap.newKeySet();
  private final Map<String, Set<Cut>> comparedCuts = new HashMap<>();
  private final Map<String, Set<Long>> comparedIds = new HashMap<>();

  /** That a snapshot is its table's answer at some offsets. */
  private record Claim(String table, long snapshot, Cut cut) {}

  /** {@code produced} must give every record that Kafka had when it was called. */
  public CommitAudit(Scope scope, Warehouse warehouse, Supplier<List<Produced>> produced) {
    this.scope = scope;
    empty = Oracle.at(scope, List.of(), new Cut(Map.of()));
    known = empty.keySet();
    this.warehouse = warehouse;
    this.produced = produced;
  }

  /** Checks what is new since the last call. A failure names each table's first wrong snapshot. */
  public void check() {
    // Each read comes before that of what it refers to, so a job may be committing meanwhile.
    List<LoggedCommit> ofConsumer = commits(Workload.CONSUMER_LOG);
    List<LoggedCommit> ofPhaseOne = commits(Workload.LOG);
    Map<String, Table> tables = new TreeMap<>();
    warehouse.tableNames().forEach(name -> tables.put(name, warehouse.table(name)));
    checkLogs(ofPhaseOne, ofConsumer);

    Set<Claim> claims = new LinkedHashSet<>();
    ofPhaseOne.forEach(commit -> claims.addAll(claims(commit)));
    ofConsumer.forEach(commit -> claims.addAll(claims(commit)));
    tables.forEach((name, table) -> claims.addAll(claims(name, table)));
    claims.removeAll(compared);
    claims.removeAll(expired);
    compare(claims, tables);
    count(Workload.LOG, ofPhaseOne);
    count(Workload.CONSUMER_LOG, ofConsumer);
  }

  /** How many commits of a log, with distinct offsets, have been compared in all their tables. */
  public int commitsCompared(String log) {
    return comparedCuts.getOrDefault(log, Set.of()).size();
  }

  /** How many rows of a log have been compared in all their tables. */
  public int rowsCompared(String log) {
    return comparedIds.getOrDefault(log, Set.of()).size();
  }

  /** For every table that the oracle knows, how many of its snapshots have been compared. */
  public Map<String, Long> snapshotsCompared() {
    Map<String, Long> counts = new TreeMap<>();
    for (String table : known) {
      counts.put(table, snapshots(compared.stream().filter(claim -> claim.table().equals(table))));
    }
    return counts;
  }

  /** How many snapshots were gone before they could be compared. */
  public long snapshotsExpired() {
    return snapshots(expired.stream());
  }

  private static long snapshots(Stream<Claim> claims) {
    return claims.map(Claim::snapshot).distinct().count();
  }

  private List<LoggedCommit> commits(String log) {
    return warehouse.has(log) ? warehouse.commits(log) : List.of();
  }

  private void checkLogs(List<LoggedCommit> ofPhaseOne, List<LoggedCommit> ofConsumer) {
    assertThat(ofPhaseOne).extracting(LoggedCommit::id).doesNotHaveDuplicates();
    assertThat(ofConsumer).extracting(LoggedCommit::id).doesNotHaveDuplicates();
    Map<Long, Cut> upstream = new HashMap<>();
    for (LoggedCommit commit : ofPhaseOne) {
      upstream.put(commit.id(), commit.offsets());
      assertThat(commit.snapshots().keySet())
          .as("The tables of commit %d", commit.id())
          .containsAll(known.stream().filter(name -> !name.startsWith(CONSUMER_TABLES)).toList());
    }
    for (LoggedCommit commit : ofConsumer) {
      assertThat(commit.offsets())
          .as("The offsets of the consumer's commit %d", commit.id())
          .isEqualTo(upstream.get(commit.upstreamCommit()));
      assertThat(commit.snapshots().keySet())
          .as("The tables of the consumer's commit %d", commit.id())
          .containsAll(known.stream().filter(name -> name.startsWith(CONSUMER_TABLES)).toList());
    }
  }

  /** A commit also vouches for the older snapshots of the tables that it left alone. */
  private List<Claim> claims(LoggedCommit commit) {
    return commit.snapshots().entrySet().stream()
        .filter(entry -> known.contains(entry.getKey()))
        .map(entry -> new Claim(entry.getKey(), entry.getValue(), commit.offsets()))
        .toList();
  }

  private List<Claim> claims(String name, Table table) {
    List<Claim> claims = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      assertThat(snapshot.summary())
          .as("Snapshot %d of %s", snapshot.snapshotId(), name)
          .containsEntry("total-equality-deletes", "0");
      // The rejects are of every source, so only the log has their offsets.
      if (known.contains(name) && !name.equals("shop_audit.rejects")) {
        Cut cut =
            Warehouse.offsets(snapshot)
                .orElseThrow(() -> new AssertionError(name + " has no offsets in " + snapshot));
        claims.add(new Claim(name, snapshot.snapshotId(), cut));
      }
    }
    return claims;
  }

  private void compare(Set<Claim> claims, Map<String, Table> tables) {
    List<Produced> log = produced.get();
    Map<Cut, Map<String, Answer>> answers = new HashMap<>();
    Map<String, List<Claim>> byTable = new TreeMap<>();
    for (Claim claim : claims) {
      if (tables.get(claim.table()).snapshot(claim.snapshot()) == null) {
        expired.add(claim);
      } else {
        answers.computeIfAbsent(claim.cut(), cut -> Oracle.at(scope, log, cut));
        byTable.computeIfAbsent(claim.table(), unused -> new ArrayList<>()).add(claim);
      }
    }
    List<String> differences =
        byTable.entrySet().parallelStream()
            .flatMap(
                entry ->
                    firstDifference(tables.get(entry.getKey()), entry.getValue(), answers).stream())
            .toList();
    if (!differences.isEmpty()) {
      throw new AssertionError(String.join("\n", differences));
    }
    byTable.values().forEach(compared::addAll);
    compared.removeAll(expired);
  }

  private Optional<String> firstDifference(
      Table table, List<Claim> claims, Map<Cut, Map<String, Answer>> answers) {
    TableHistory history = new TableHistory(table, empty.get(claims.get(0).table()).columns());
    for (Claim claim : claims) {
      Answer answer = answers.get(claim.cut()).get(claim.table());
      Multiset<List<@Nullable Object>> expected = HashMultiset.create(answer.rows());
      Multiset<List<@Nullable Object>> actual;
      try {
        actual = read(history, claim.snapshot());
      } catch (RuntimeException unreadable) {
        // Expiry removes a snapshot before its files, so one that is still listed must be whole.
        if (warehouse.table(claim.table()).snapshot(claim.snapshot()) != null) {
          throw new AssertionError("Cannot read " + claim + ": " + unreadable, unreadable);
        }
        expired.add(claim);
        continue;
      }
      if (!actual.equals(expected)) {
        return Optional.of(
            "%s%n  columns:    %s%n  missing:    %s%n  unexpected: %s"
                .formatted(
                    claim,
                    answer.columns(),
                    Multisets.difference(expected, actual),
                    Multisets.difference(actual, expected)));
      }
    }
    return Optional.empty();
  }

  private static Multiset<List<@Nullable Object>> read(TableHistory history, long snapshot) {
    Multiset<List<@Nullable Object>> rows = HashMultiset.create();
    for (List<@Nullable Object> row : history.rows(snapshot)) {
      rows.add(row.stream().map(CommitAudit::asInAnswer).toList());
    }
    return rows;
  }

  private static @Nullable Object asInAnswer(@Nullable Object value) {
    if (value instanceof Integer small) {
      return Long.valueOf(small);
    } else if (value instanceof OffsetDateTime instant) {
      return instant.toInstant().toEpochMilli();
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof ByteBuffer bytes) {
      // The records are ASCII, so equal text means equal bytes.
      return UTF_8.decode(bytes.duplicate()).toString();
    } else if (value instanceof List<?> array) {
      return JSON.valueToTree(array).toString();
    }
    return value;
  }

  private void count(String log, List<LoggedCommit> commits) {
    for (LoggedCommit commit : commits) {
      if (compared.containsAll(claims(commit))) {
        comparedCuts.computeIfAbsent(log, unused -> new HashSet<>()).add(commit.offsets());
        comparedIds.computeIfAbsent(log, unused -> new HashSet<>()).add(commit.id());
      }
    }
  }
}
