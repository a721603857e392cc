package dev.refinery.property;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import dev.refinery.local.EmbeddedKafka;
import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Running;
import dev.refinery.testing.Warehouse;
import dev.refinery.testing.Warehouse.LoggedCommit;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every commit is the batch answer. {@code -Dseed=} chooses the records; where the commits fall
 * among them is up to the machine.
 */
class EveryCommitTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int COMMITS_BEFORE_RESTART = 15;
  private static final int COMMITS_AFTER_RESTART = 3;
  private static final int CONSUMER_COMMITS = 8;
  private static final int BURST = 4;
  private static final int BACKLOG = 150;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  private Scope scope;

  @Test
  void ofAFewTables() {
    everySnapshotEqualsTheOracleAtItsOffsets(Scope.SMALL, 100);
  }

  @Test
  @Tag("slow")
  void ofEveryKindOfSql() {
    everySnapshotEqualsTheOracleAtItsOffsets(Scope.EVERY_KIND, 300);
  }

  private void everySnapshotEqualsTheOracleAtItsOffsets(Scope tables, long snapshotsMin) {
    scope = tables;
    try (EmbeddedKafka kafka =
            EmbeddedKafka.start(folder.resolve("kafka"), folder.resolve("kafka.log"));
        Workload workload = new Workload(SEED, kafka.bootstrapServers());
        TestRefinery refinery = new TestRefinery(folder)) {
      configure(refinery, kafka, 2);
      follow(refinery, workload, COMMITS_BEFORE_RESTART);

      workload.produce(BACKLOG);
      follow(refinery, workload, COMMITS_AFTER_RESTART);

      // Another parallelism makes both jobs resume from their tables, which the oracle checks too.
      workload.produce(BACKLOG);
      configure(refinery, kafka, 3);
      refinery.call("run", "--profile", Workload.PROFILE).succeeded();

      audit(workload, snapshotsMin);
      refinery.call("verify", "--profile", Workload.PROFILE).succeeded();
    } catch (Exception | AssertionError e) {
      throw new AssertionError("With -Dseed=" + SEED + ", in " + folder + ": " + e.getMessage(), e);
    }
  }

  private void configure(TestRefinery refinery, EmbeddedKafka kafka, int parallelism) {
    String profile =
        """
        kafka: {bootstrap.servers: "%s"}
        flink: {parallelism.default: %d}
        """
            .formatted(kafka.bootstrapServers(), parallelism);
    refinery.write("refinery.yaml", Workload.project(scope, "500ms", profile));
  }

  /** Produces without regard to checkpoints, so that barriers fall among records in flight. */
  private void follow(TestRefinery refinery, Workload workload, int commits) {
    Running run = refinery.follow("--profile", Workload.PROFILE).awaitFollowing();
    try (Warehouse warehouse = new Warehouse(folder)) {
      long target = cuts(warehouse, "shop.orders") + commits;
      run.await(
          () -> {
            produce(workload);
            return cuts(warehouse, "shop.orders") >= target
                && cuts(warehouse, "shop_mart.region_facts") >= CONSUMER_COMMITS;
          });
    }
    // A job that fails is started again, which would hide the failure from the audit.
    assertThat(run.stop().succeeded().err()).doesNotContain("again");
  }

  private static void produce(Workload workload) {
    try {
      workload.produce(BURST);
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Counts the distinct offsets of a table's snapshots, which is cheaper than reading a log. */
  private static long cuts(Warehouse warehouse, String table) {
    return warehouse.has(table)
        ? Streams.stream(warehouse.table(table).snapshots())
            .map(Warehouse::offsets)
            .distinct()
            .count()
        : 0;
  }

  private void audit(Workload workload, long snapshotsMin) {
    try (Warehouse warehouse = new Warehouse(folder)) {
      CommitAudit audit = new CommitAudit(scope, warehouse, workload::log);
      audit.check();
      for (String log : List.of(Workload.LOG, Workload.CONSUMER_LOG)) {
        List<LoggedCommit> commits = warehouse.commits(log);
        assertThat(commits.stream().map(LoggedCommit::epoch).distinct())
            .as(
                "The epochs of %s: a restart stays in the first, and rescaling begins a second",
                log)
            .hasSize(2);
        assertThat(commits.get(commits.size() - 1).offsets())
            .as("The end of " + log)
            .isEqualTo(workload.end());
      }
      assertThat(audit.commitsCompared(Workload.LOG))
          .isGreaterThan(COMMITS_BEFORE_RESTART + COMMITS_AFTER_RESTART);
      assertThat(audit.commitsCompared(Workload.CONSUMER_LOG))
          .isGreaterThanOrEqualTo(CONSUMER_COMMITS);
      assertThat(audit.snapshotsCompared())
          .allSatisfy(
              (table, snapshots) ->
                  assertThat(snapshots)
                      .as(table)
                      .isGreaterThanOrEqualTo(
                          table.startsWith("shop_mart.") ? CONSUMER_COMMITS : 3));
      assertThat(audit.snapshotsCompared().values().stream().mapToLong(Long::longValue).sum())
          .isGreaterThan(snapshotsMin);
    }
  }
}
