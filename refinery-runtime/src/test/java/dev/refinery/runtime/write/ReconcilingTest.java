package dev.refinery.runtime.write;

import static dev.refinery.runtime.testing.PairsJob.INPUT;
import static dev.refinery.runtime.testing.PairsJob.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Streams;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.runtime.testing.PairsJob;
import dev.refinery.runtime.testing.RandomPairs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job that starts over, on a table that has rows. */
class ReconcilingTest {
  private JobTables tables;
  private int plans;

  @BeforeEach
  void open(@TempDir Path folder) {
    tables = new JobTables(folder);
  }

  @AfterEach
  void close() {
    tables.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itWritesOnlyTheRowsThatDifferAndGoesOnFromThere(boolean keyed) throws Exception {
    Random random = new Random(keyed ? 3 : 4);
    RandomPairs input =
        new RandomPairs(random, keyed ? RandomPairs.Unique.KEY : RandomPairs.Unique.NOTHING);
    List<List<Object>> stored = List.of();
    int parallelism = 2;
    int spared = 0;
    for (int epoch = 0; epoch < 8; epoch++) {
      int before = parallelism;
      parallelism = epoch < 5 ? 2 : 3;
      try (HarnessJob job = startOver(keyed ? List.of("k") : List.of(), parallelism)) {
        long written = written();
        for (List<Object> row : input.rows()) {
          job.send(INPUT, GenericRowData.of(row.toArray()));
        }
        if (epoch % 2 == 1) {
          // A long load has checkpoints before its table is whole.
          job.reach(Progress.LOADING);
          job.checkpoint();
          job.failOver();
          job.reach(Progress.WHOLE);
        } else {
          input.change(job, INPUT);
        }
        commit(job, input, random);
        int differing =
            Multisets.difference(HashMultiset.create(input.rows()), HashMultiset.create(stored))
                .size();
        if (parallelism == before) {
          assertThat(written() - written).isEqualTo(differing);
          spared += input.rows().size() - differing;
        }
        for (int round = 0; round < 2; round++) {
          job.reach(Progress.CAUGHT_UP);
          input.change(job, INPUT);
          commit(job, input, random);
        }
        stored = input.rows();
      }
    }
    assertThat(spared).isPositive();
  }

  @Test
  void aStoredRowThatIsTakenBackAndComesAgainIsStillNotWritten() throws Exception {
    int rows = 150_000;
    try (HarnessJob job = startOver(List.of("k"), 1)) {
      send(job, RowKind.INSERT, rows);
      JobTables.advance(job);
      job.checkpoint();
    }
    try (HarnessJob job = startOver(List.of("k"), 1)) {
      // More than its buffer holds, so that the writer sees each step.
      send(job, RowKind.INSERT, rows);
      send(job, RowKind.DELETE, rows);
      send(job, RowKind.INSERT, rows - 1);
      JobTables.advance(job);
      job.checkpoint();
    }
    assertThat(written()).isEqualTo(rows);
    assertThat(tables.rows(TABLE)).hasSize(rows - 1).doesNotContain(List.of(rows - 1L, 0L));
  }

  @Test
  void aStoredFileThatIsGoneAsksForAnotherPlan() throws Exception {
    try (HarnessJob job = startOver(List.of("k"), 1)) {
      PairsJob.insert(job, 1, 10);
      job.checkpoint();
    }
    TableSnapshot table = TableSnapshot.head(tables.lake(), TABLE);
    table.table().io().deleteFile(table.files().get(0).file().location());

    assertThatThrownBy(() -> startOver(List.of("k"), 1))
        .hasMessage("the stored rows of shop.pairs cannot be read");
  }

  private static void send(HarnessJob job, RowKind kind, int rows) throws Exception {
    for (long key = 0; key < rows; key++) {
      job.send(INPUT, GenericRowData.ofKind(kind, key, 0L));
    }
  }

  private HarnessJob startOver(List<String> key, int parallelism) throws Exception {
    JobPlan plan =
        PairsJob.plan(tables, "run", "edit " + plans++).reconciling(tables.lake(), Map.of(), "");
    return new HarnessJob(PairsJob.wiring(plan, key), parallelism);
  }

  private void commit(HarnessJob job, RandomPairs input, Random random) throws Exception {
    JobTables.advance(job);
    job.checkpoint();
    if (random.nextBoolean()) {
      job.failOver();
    }
    assertThat(tables.rows(TABLE)).containsExactlyInAnyOrderElementsOf(input.rows());
    assertThat(tables.lastCommit().rows(TABLE)).isEqualTo(input.rows().size());
  }

  private long written() {
    Table table = tables.lake().load(TABLE);
    return Streams.stream(table.snapshots())
        .filter(snapshot -> !snapshot.operation().equals(DataOperations.REPLACE))
        .mapToLong(it -> Long.parseLong(it.summary().getOrDefault("added-records", "0")))
        .sum();
  }
}
