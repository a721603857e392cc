package dev.refinery.runtime.follow;

import static dev.refinery.runtime.testing.PairsJob.INPUT;
import static dev.refinery.runtime.testing.PairsJob.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.runtime.testing.PairsJob;
import dev.refinery.runtime.testing.RandomPairs;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FollowCommitsTest {

  private JobTables tables;
  private HarnessJob upstream;
  private HarnessJob reader;

  @BeforeEach
  void followOneRow(@TempDir Path folder) throws Exception {
    tables = new JobTables(folder);
    JobPlan plan = PairsJob.plan(tables, "run", "");
    upstream = new HarnessJob(PairsJob.wiring(plan));
    PairsJob.insert(upstream, 9, 9);
    upstream.checkpoint();
    TableSnapshot table = TableSnapshot.head(tables.lake(), TABLE);
    Supplier<CommitReader> commits =
        () ->
            new CommitReader(
                plan,
                JobTables.LOG,
                List.of(table),
                Map.of(TABLE, Set.of("k", "v")),
                new Pace(Duration.ZERO, Instant.EPOCH));
    reader =
        new HarnessJob(
            new HarnessJob.Wiring() {
              @Override
              public Flow addTo(Dataflow dataflow) {
                return commits.get().changes(dataflow, TABLE, List.of("k", "v"));
              }

              @Override
              public Transformation<?> reader(Dataflow dataflow) {
                return commits
                    .get()
                    .attach(new StreamExecutionEnvironment(), dataflow)
                    .getTransformation()
                    .getInputs()
                    .get(0);
              }
            });
    tick();
  }

  @AfterEach
  void close() throws Exception {
    IOUtils.closeAll(reader, upstream, tables);
  }

  @Test
  void theChangelogEqualsTheNewestCommitAcrossRestores() throws Exception {
    reader.checkpoint();
    upstream.send(INPUT, GenericRowData.ofKind(RowKind.DELETE, 9L, 9L));
    upstream.reach(Progress.CAUGHT_UP);
    Random random = new Random(1);
    RandomPairs input = new RandomPairs(random, RandomPairs.Unique.KEY);
    for (int round = 0; round < 8; round++) {
      for (int commits = 1 + random.nextInt(2); commits > 0; commits--) {
        input.change(upstream, INPUT);
        JobTables.advance(upstream);
        upstream.checkpoint();
      }
      tick();
      reader.checkpointAmidFaults(random);

      assertThat(reader.rows()).containsExactlyInAnyOrderElementsOf(input.rows());
    }
  }

  @Test
  void noStepFollowsTheFirstUntilACheckpointIsComplete() throws Exception {
    commitAnotherRow();
    reader.abortedCheckpoint();
    tick();
    assertThat(reader.rows()).containsExactly(List.of(9L, 9L));

    reader.checkpoint();
    tick();
    assertThat(reader.rows()).containsExactly(List.of(9L, 9L), List.of(1L, 1L));
  }

  @Test
  void aRestoredReaderWhoseSnapshotHasExpiredAsksForANewPlan() throws Exception {
    reader.checkpoint();
    long read = tables.lastCommit().snapshot(TABLE);
    commitAnotherRow();
    tables.lake().load(TABLE).expireSnapshots().expireSnapshotId(read).commit();
    reader.failOver();

    assertThatThrownBy(this::tick)
        .isInstanceOf(PlanOutdated.class)
        .hasMessage("a snapshot of shop.pairs has expired");
  }

  private void commitAnotherRow() throws Exception {
    PairsJob.insert(upstream, 1, 1);
    upstream.checkpoint();
  }

  private void tick() throws Exception {
    reader.tick();
  }
}
