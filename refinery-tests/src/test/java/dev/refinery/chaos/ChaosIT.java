package dev.refinery.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import com.google.common.collect.TreeMultiset;
import dev.refinery.chaos.Fault.Kind;
import dev.refinery.lake.TableMark;
import dev.refinery.property.Answer;
import dev.refinery.property.CommitAudit;
import dev.refinery.property.Oracle;
import dev.refinery.property.Produced;
import dev.refinery.property.Scope;
import dev.refinery.property.Workload;
import dev.refinery.testing.Cut;
import dev.refinery.testing.Warehouse;
import dev.refinery.testing.Warehouse.LoggedCommit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every commit is the batch answer, whatever happens to the process, its checkpoints, its broker
 * and its catalog. {@code -Dfaults=} says how many faults strike, and {@code -Dseed=} chooses them
 * and the records; where they fall among the commits is up to the machine.
 */
@Tag("faults")
class ChaosIT {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int FAULTS = Integer.getInteger("faults", Kind.values().length);
  private static final List<String> LOGS = List.of(Workload.LOG, Workload.CONSUMER_LOG);
  private static final int BURST = 2;
  private static final Duration BURST_PAUSE = Duration.ofMillis(200);
  private static final Duration AUDIT_PAUSE = Duration.ofSeconds(10);
  private static final double COMPARED_SHARE_MIN = 0.9;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  private final List<Fault> faults = Fault.schedule(SEED, FAULTS);
  private final Map<Kind, Multiset<String>> inflicted = new TreeMap<>();
  private final List<String> summary = new ArrayList<>();
  private final Stopwatch clock = Stopwatch.createStarted();

  @Test
  void everyCommitEqualsTheOracleAfterFaults() {
    List<ProcessHandle> others = ProcessHandle.current().descendants().toList();
    try (Broker broker = new Broker(folder);
        Workload workload = new Workload(SEED, broker.address());
        TopicLog topics = new TopicLog(broker.address());
        Chaos chaos = new Chaos(folder, broker, workload)) {
      chaos.process().awaitFollowing();
      try (Warehouse warehouse = new Warehouse(folder)) {
        CommitAudit audit = new CommitAudit(Scope.SMALL, warehouse, topics::read);
        EditedTables edited = new EditedTables(warehouse, topics::read);
        inflictFaults(
            chaos,
            workload,
            warehouse,
            () -> {
              audit.check();
              edited.check();
            });
        // A run that leaves a table paused exits 1.
        while (edited.isBrokenAt(workload.end())) {
          workload.produce(BURST);
        }
        RefineryProcess.call(folder, "run");
        audit.check();
        summary.add("Edited and brittle tables: " + edited.end(chaos.edits()));
        assertThat(warehouse.table("shop.orders").schema().findField("field1"))
            .as("A new field")
            .isNotNull();
        checkCounts(warehouse, audit);
        checkEnd(warehouse, topics.read());
      }
      RefineryProcess.call(folder, "verify");
    } catch (Exception | AssertionError e) {
      throw new AssertionError("With -Dseed=" + SEED + ", in " + folder + ": " + e.getMessage(), e);
    }
    assertThat(ProcessHandle.current().descendants().filter(child -> !others.contains(child)))
        .as("The processes left with -Dseed=%d, in %s", SEED, folder)
        .isEmpty();
    System.out.printf(
        "Seed %d: %d faults, %d of them during a recovery, in %d s%n",
        SEED, FAULTS, faults.stream().filter(Fault::overlaps).count(), clock.elapsed().toSeconds());
    inflicted.forEach(
        (kind, variants) -> System.out.printf("  %s: %d %s%n", kind, variants.size(), variants));
    summary.forEach(line -> System.out.println("  " + line));
  }

  private void inflictFaults(Chaos chaos, Workload workload, Warehouse warehouse, Runnable audit)
      throws IOException {
    List<LogHead> heads = LOGS.stream().map(warehouse::table).map(LogHead::new).toList();
    Table raw = warehouse.table("shop_raw.orders");
    long firstSnapshot = raw.currentSnapshot().snapshotId();
    Path stray =
        Path.of(
            raw.location().replaceFirst("^file:", ""),
            "data",
            TableMark.of(raw).on("stray.parquet"));
    Files.writeString(stray, "No snapshot names this file.");
    try (Repeated load = new Repeated("load", BURST_PAUSE, () -> workload.produce(BURST));
        Repeated audits = new Repeated("audit", AUDIT_PAUSE, audit::run)) {
      Chaos.Progress progress =
          process -> {
            long before = LogHead.records(workload.end());
            process.await(
                "both jobs to commit new records",
                () -> {
                  load.requireHealthy();
                  audits.requireHealthy();
                  return heads.stream().allMatch(head -> head.records() > before);
                });
          };
      for (Fault fault : faults) {
        if (!fault.overlaps()) {
          chaos.awaitRecovery(progress);
        }
        String variant = chaos.inflict(fault, progress);
        inflicted.computeIfAbsent(fault.kind(), unused -> TreeMultiset.create()).add(variant);
        System.out.printf(
            "%4d s  %s, %s%s%n",
            clock.elapsed().toSeconds(),
            fault.kind(),
            variant,
            fault.overlaps() ? ", overlapping" : "");
      }
      chaos.awaitRecovery(progress);
      chaos
          .process()
          .await(
              "compaction, expiry and clean-up",
              () -> !Files.exists(stray) && isMaintained(raw, firstSnapshot));
      chaos.process().stop();
    }
  }

  private static boolean isMaintained(Table table, long firstSnapshot) {
    table.refresh();
    return table.snapshot(firstSnapshot) == null
        && Streams.stream(table.snapshots())
            .anyMatch(snapshot -> DataOperations.REPLACE.equals(snapshot.operation()));
  }

  private void checkCounts(Warehouse warehouse, CommitAudit audit) {
    long recoveries = faults.stream().filter(fault -> !fault.overlaps()).count();
    long freshStarts =
        faults.stream()
            .filter(fault -> fault.kind() == Kind.LOST_CHECKPOINTS || fault.kind() == Kind.RESCALE)
            .count();
    for (String log : LOGS) {
      List<LoggedCommit> commits = warehouse.commits(log);
      long epochs = commits.stream().map(LoggedCommit::epoch).distinct().count();
      assertThat(commits.stream().map(LoggedCommit::id).toList())
          .as("The ids in %s", log)
          .isEqualTo(LongStream.rangeClosed(1, commits.size()).boxed().toList());
      assertThat(commits.stream().map(commit -> LogHead.records(commit.offsets())).toList())
          .as("The records that the commits in %s cover", log)
          .isSorted();
      assertThat(epochs).as("The epochs of %s", log).isGreaterThan(freshStarts);
      assertThat((long) audit.commitsCompared(log))
          .as("The compared commits of %s with distinct offsets", log)
          .isGreaterThan(recoveries);
      assertThat((double) audit.rowsCompared(log))
          .as("The compared rows of %s", log)
          .isGreaterThanOrEqualTo(COMPARED_SHARE_MIN * commits.size());
      summary.add(
          "%s: %d of %d commits compared, in %d epochs"
              .formatted(log, audit.rowsCompared(log), commits.size(), epochs));
    }
    if (inflicted.containsKey(Kind.EDIT)) {
      assertThat(warehouse.commits(Workload.LOG))
          .as("Commits of a revision")
          .anyMatch(commit -> commit.epoch().contains("."));
    }
    assertThat(audit.snapshotsCompared())
        .allSatisfy(
            (table, snapshots) -> assertThat(snapshots).as(table).isGreaterThan(freshStarts));
    summary.add(
        "%d snapshots compared, and %d expired before they could be"
            .formatted(snapshots(audit), audit.snapshotsExpired()));
  }

  /** A second audit reads everything again, in case clean-up has since deleted a live file. */
  private void checkEnd(Warehouse warehouse, List<Produced> records) throws SQLException {
    CommitAudit again = new CommitAudit(Scope.SMALL, warehouse, () -> records);
    again.check();
    Cut.Builder builder = new Cut.Builder();
    records.forEach(
        record -> builder.add(record.source(), record.partition(), record.offset() + 1));
    Cut end = builder.build();
    for (String log : LOGS) {
      List<LoggedCommit> commits = warehouse.commits(log);
      LoggedCommit last = commits.get(commits.size() - 1);
      assertThat(last.offsets()).as("The end of %s", log).isEqualTo(end);
      last.snapshots()
          .forEach(
              (table, id) ->
                  assertThat(warehouse.table(table).snapshot(id))
                      .as("The snapshot of %s in the last row of %s", table, log)
                      .isNotNull());
    }
    for (Map.Entry<String, Answer> table : Oracle.at(Scope.SMALL, records, end).entrySet()) {
      if (table.getKey().startsWith("shop_mart.")) {
        String name = table.getKey().substring("shop_mart.".length());
        assertThat(new SqliteMart(folder).rows(name, table.getValue().columns()))
            .as("%s in SQLite", name)
            .containsExactlyInAnyOrderElementsOf(table.getValue().rows());
      }
    }
    summary.add(
        "%d records; at the end %d snapshots were still readable, and compared again"
            .formatted(records.size(), snapshots(again)));
  }

  private static long snapshots(CommitAudit audit) {
    return audit.snapshotsCompared().values().stream().mapToLong(Long::longValue).sum();
  }
}
