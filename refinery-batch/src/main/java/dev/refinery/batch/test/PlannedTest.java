package dev.refinery.batch.test;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.TestCase;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.workspace.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A test that is planned and ready to run. */
public final class PlannedTest {
  private static final String ROWS = "rows";
  private static final String REJECTS = "rejects";

  /** What the tested table should hold; it has no rejects if it has no rules. */
  record Outputs(DataStream<RowData> rows, Optional<DataStream<RowData>> rejects) {}

  private final TestCase test;
  private final ExpectedRows rows;
  private final @Nullable ExpectedRows rejects;
  private final Function<StreamExecutionEnvironment, Outputs> job;

  PlannedTest(
      TestCase test,
      ExpectedRows rows,
      @Nullable ExpectedRows rejects,
      Function<StreamExecutionEnvironment, Outputs> job) {
    this.test = test;
    this.rows = rows;
    this.rejects = rejects;
    this.job = job;
  }

  public TestCase test() {
    return test;
  }

  /** Runs it as a batch job of its own, and returns a line for each difference. */
  public List<String> run(StreamExecutionEnvironment env) {
    Map<String, Object> results;
    try {
      Outputs outputs = job.apply(env.setParallelism(1));
      gather(outputs.rows(), rows.columns(), ROWS);
      outputs.rejects().ifPresent(stream -> gather(stream, Integrity.REJECT_COLUMNS, REJECTS));
      results = env.execute("Test").getAllAccumulatorResults();
    } catch (Exception e) {
      LoggerFactory.getLogger(PlannedTest.class).error("A test's job failed", e);
      return List.of(ExpectedRows.line("stopped", Failures.message(e)));
    }
    List<String> lines = new ArrayList<>(rows.differences(gathered(results, ROWS)));
    List<Map<String, @Nullable Object>> rejected = gathered(results, REJECTS);
    if (rejects != null) {
      rejects.differences(rejected).forEach(line -> lines.add(line + " in rejects"));
    }
    if (!lines.isEmpty()) {
      // They are the likeliest reason for a missing row.
      rejected.stream()
          .filter(row -> "reject".equals(row.get("action")))
          .map(row -> ExpectedRows.line("rejected", row.get("rule") + ": " + row.get("message")))
          .sorted()
          .forEach(lines::add);
    }
    return lines;
  }

  private static void gather(DataStream<RowData> stream, RowType columns, String name) {
    stream
        .flatMap(new Gather(columns, name), BasicTypeInfo.VOID_TYPE_INFO)
        .sinkTo(new DiscardingSink<>());
  }

  @SuppressWarnings("unchecked") // Gather is all that adds to these accumulators.
  private static List<Map<String, @Nullable Object>> gathered(
      Map<String, Object> results, String name) {
    return (List<Map<String, @Nullable Object>>) results.getOrDefault(name, List.of());
  }

  private static final class Gather extends RichFlatMapFunction<RowData, Void> {
    private static final long serialVersionUID = 1L;

    private final RowType columns;
    private final String name;
    private final ListAccumulator<Object> rows = new ListAccumulator<>();

    Gather(RowType columns, String name) {
      this.columns = columns;
      this.name = name;
    }

    @Override
    public void open(OpenContext context) {
      getRuntimeContext().addAccumulator(name, rows);
    }

    @Override
    public void flatMap(RowData row, Collector<Void> out) {
      rows.add(requireNonNull(RowValues.toJava(columns, row)));
    }
  }
}
