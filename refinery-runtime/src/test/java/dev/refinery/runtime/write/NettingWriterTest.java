package dev.refinery.runtime.write;

import static dev.refinery.runtime.testing.PairsJob.INPUT;
import static dev.refinery.runtime.testing.PairsJob.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Pause;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.runtime.testing.PairsJob;
import dev.refinery.runtime.testing.RandomPairs;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.DataOperations;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NettingWriterTest {
  private JobTables tables;
  private JobPlan plan;

  @BeforeEach
  void plan(@TempDir Path folder) {
    tables = new JobTables(folder);
    plan = PairsJob.plan(tables, "run", "");
  }

  @AfterEach
  void close() {
    tables.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theTableAndTheChangelogEqualTheInputAcrossRestores(boolean keyed) throws Exception {
    Random random = new Random(keyed ? 1 : 2);
    RandomPairs input =
        new RandomPairs(random, keyed ? RandomPairs.Unique.KEY : RandomPairs.Unique.NOTHING);
    try (HarnessJob job = new HarnessJob(PairsJob.wiring(plan, keyed ? List.of("k") : List.of()))) {
      for (int round = 0; round < 12; round++) {
        job.reach(Progress.CAUGHT_UP);
        input.change(job, INPUT);
        JobTables.advance(job);
        job.checkpointAmidFaults(random);

        assertThat(tables.rows(TABLE)).containsExactlyInAnyOrderElementsOf(input.rows());
        assertThat(job.rows()).containsExactlyInAnyOrderElementsOf(input.rows());
        assertThat(tables.lastCommit().rows(TABLE)).isEqualTo(input.rows().size());
      }
    }
    assertThat(tables.lake().load(TABLE).snapshots())
        .as("Compactions")
        .anyMatch(snapshot -> snapshot.operation().equals(DataOperations.REPLACE));
  }

  @Test
  void changesThatCancelOutReachNeitherTheTableNorTheChangelog() throws Exception {
    try (HarnessJob job = new HarnessJob(PairsJob.wiring(plan))) {
      PairsJob.insert(job, 1, 10);
      job.checkpoint();
      long snapshot = tables.lastCommit().snapshot(TABLE);

      job.send(INPUT, GenericRowData.ofKind(RowKind.UPDATE_BEFORE, 1L, 10L));
      PairsJob.insert(job, 2, 20);
      PairsJob.insert(job, 1, 10);
      job.send(INPUT, GenericRowData.ofKind(RowKind.DELETE, 2L, 20L));
      job.checkpoint();

      assertThat(job.changes()).isOne();
      assertThat(tables.lastCommit().id()).isEqualTo(2);
      assertThat(tables.lastCommit().snapshot(TABLE)).isEqualTo(snapshot);
    }
  }

  @Test
  void aSecondRowForAKeyPausesTheTableUntilOneGoes() throws Exception {
    try (HarnessJob job = new HarnessJob(PairsJob.wiring(plan))) {
      PairsJob.insert(job, 1, 10);
      job.checkpoint();
      job.failOver();
      PairsJob.insert(job, 1, 11);

      job.checkpoint();
      job.failOver();
      PairsJob.insert(job, 2, 20);
      job.checkpoint();

      Pause pause = tables.lastCommit().paused().get(TABLE.toString());
      assertThat(pause.reflects()).isOne();
      assertThat(pause.reason()).contains("several rows for the key (k = 1)");
      assertThat(tables.rows(TABLE)).containsExactly(List.of(1L, 10L));

      job.send(INPUT, GenericRowData.ofKind(RowKind.DELETE, 1L, 10L));
      JobTables.advance(job);
      job.checkpoint();

      assertThat(tables.lastCommit().paused()).isEmpty();
      assertThat(tables.rows(TABLE)).containsExactlyInAnyOrder(List.of(1L, 11L), List.of(2L, 20L));
    }
  }
}
