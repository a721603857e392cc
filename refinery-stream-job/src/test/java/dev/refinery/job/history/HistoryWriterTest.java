package dev.refinery.job.history;

import static dev.refinery.job.SourceRecords.INPUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.job.SourceRecords;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.model.Source;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.schemas.record.ChangeTimes;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The step and its state. {@link KeyHistoryTest} has the rules that make a key's revisions. */
class HistoryWriterTest {
  @Test
  void eachRevisionLastsUntilTheNextRecordAcrossRestores(@TempDir Path folder) throws Exception {
    SourceRecords records = new SourceRecords(Source.Format.DEBEZIUM_JSON, new Random(2));
    HistoryPlan history = new HistoryPlan(records.plan());
    HistoryEvents events = new HistoryEvents(history);
    try (JobTables tables = new JobTables(folder)) {
      JobPlan plan =
          tables.plan("run", "", history.targets(tables.lake(), JobTables.PROJECT, Set.of()));
      records.run(
          plan,
          dataflow ->
              HistoryWriter.attach(
                  HarnessJob.input(dataflow, INPUT, history.eventColumns()),
                  history,
                  JobTables.PROJECT,
                  plan,
                  true),
          row -> {
            RowData event = events.fromRefined(row, ChangeTimes.UNKNOWN).orElseThrow();
            event.setRowKind(row.getRowKind());
            return event;
          },
          changelog -> {
            assertRevisions(changelog, records);
            assertRevisions(tables.rows(history.table(JobTables.PROJECT)), records);
          });
    }
    assertThat(records.wasTruncated()).isTrue();
  }

  private static void assertRevisions(List<List<Object>> rows, SourceRecords records) {
    List<List<Object>> expected = new ArrayList<>();
    records
        .lives()
        .forEach(
            (row, end) ->
                expected.add(
                    Arrays.asList(
                        row.id(),
                        row.offset(),
                        time(row),
                        end.map(HistoryWriterTest::time).orElse(null))));
    assertThat(rows)
        .map(
            row ->
                Arrays.asList(
                    row.get(0), row.get(1), row.get(row.size() - 2), row.get(row.size() - 1)))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private static Object time(SourceRecords.Sent record) {
    return Instant.ofEpochSecond(record.offset());
  }
}
