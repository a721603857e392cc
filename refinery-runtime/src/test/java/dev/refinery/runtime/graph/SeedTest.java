package dev.refinery.runtime.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.runtime.testing.PairsJob;
import dev.refinery.runtime.testing.RandomPairs;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SeedTest {
  private JobTables tables;
  private HarnessJob writer;
  private HarnessJob interrupted;

  @BeforeEach
  void readOneOfTwoFiles(@TempDir Path folder) throws Exception {
    tables = new JobTables(folder);
    writer = new HarnessJob(PairsJob.wiring(PairsJob.plan(tables, "run", "")));
    commit(1);
    commit(2);
    interrupted = new HarnessJob(seeding());
    interrupted.reach(Progress.LOADING);
    interrupted.checkpoint();
    assertThat(interrupted.rows()).hasSize(1);
  }

  @AfterEach
  void close() throws Exception {
    IOUtils.closeAll(interrupted, writer, tables);
  }

  @Test
  void theNextJobReadsOnlyTheRest() throws Exception {
    try (HarnessJob next = interrupted.resumedAs(seeding())) {
      next.checkpoint();

      assertThat(next.rows()).containsExactlyInAnyOrder(List.of(1L, 1L), List.of(2L, 2L));
    }
  }

  @Test
  void itsPlaceIsNotAppliedToOtherFiles() throws Exception {
    commit(3);

    assertThatThrownBy(() -> interrupted.resumedAs(seeding()))
        .isInstanceOfSatisfying(
            PlanOutdated.class,
            outdated -> assertThat(outdated.why()).isEqualTo(PlanOutdated.Cause.LOAD_REWRITTEN));
  }

  private void commit(long key) throws Exception {
    PairsJob.insert(writer, key, key);
    writer.checkpoint();
  }

  private HarnessJob.Wiring seeding() {
    TableSnapshot stored = TableSnapshot.head(tables.lake(), PairsJob.TABLE);
    return dataflow ->
        dataflow.start(
            new Seed(stored.table(), stored, RandomPairs.COLUMNS, Seed.Share.any()),
            "seed",
            RandomPairs.COLUMNS);
  }
}
