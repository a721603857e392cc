package dev.refinery.job.keyed;

import static dev.refinery.job.SourceRecords.INPUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.job.SourceRecords;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.Source;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The step and its state. {@link KeyRecordsTest} has the rule that picks a key's row. */
class NewestPerKeyTest {
  @Test
  void theTablesHoldEachKeysLastRecordAcrossRestores(@TempDir Path folder) throws Exception {
    Random random = new Random(1);
    SourceRecords records = new SourceRecords(Source.Format.JSON, random);
    SourcePlan source = records.plan();
    try (JobTables tables = new JobTables(folder)) {
      TargetTable table = tables.indexed("s", source.columns());
      TargetTable tombstones = tables.indexed("tombstones", Tombstones.columns(source));
      records.run(
          tables.plan("run", "", List.of(tombstones, table)),
          dataflow ->
              NewestPerKey.attach(
                  HarnessJob.input(dataflow, INPUT, source.columns()),
                  source,
                  table,
                  tombstones,
                  List.of(),
                  true),
          row -> row,
          changelog -> {
            records.assertCurrent(changelog);
            records.assertCurrent(tables.rows(table.name()));
            assertThat(tables.rows(tombstones.name()))
                .map(row -> row.get(0))
                .containsExactlyInAnyOrderElementsOf(records.deleted());
          });
    }
  }
}
