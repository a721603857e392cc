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
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The step and its state. {@link EventRulesTest} has the rules that make a key's row. */
class EventWriterTest {
  @Test
  void theTableFollowsRowsDeletesAndTruncatesAcrossRestores(@TempDir Path folder) throws Exception {
    SourceRecords records = new SourceRecords(Source.Format.DEBEZIUM_JSON, new Random(2));
    SourcePlan source = records.plan();
    RowType events = RowEvents.columns(source);
    try (JobTables tables = new JobTables(folder)) {
      TargetTable table = tables.indexed("s", source.columns());
      TargetTable tombstones = tables.indexed("tombstones", events);
      records.run(
          tables.plan("run", "", List.of(tombstones, table)),
          dataflow ->
              EventWriter.attach(
                  HarnessJob.input(dataflow, INPUT, events), source, table, tombstones, true, true),
          row -> row,
          changelog -> {
            records.assertCurrent(changelog);
            records.assertCurrent(tables.rows(table.name()));
            assertThat(tables.rows(tombstones.name()))
                .as("The newest truncate is written once")
                .filteredOn(event -> event.contains("truncate"))
                .hasSize(records.wasTruncated() ? 1 : 0);
          });
    }
    assertThat(records.wasTruncated()).isTrue();
  }
}
