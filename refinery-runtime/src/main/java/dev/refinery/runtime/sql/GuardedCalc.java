package dev.refinery.runtime.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowValues;
import dev.refinery.sql.session.SqlError;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Runs a projection or filter that may fail on a row which batch never sees, as {@code 100 / (n -
 * 1)} does while a count passes 1. Such a row is left out, and so is its retraction, which fails
 * the same way. Only a failing row that is still there at a barrier stops the job.
 */
final class GuardedCalc extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private static final int EXAMPLES_MAX = 1000;
  private static final int ROW_CHARS_MAX = 400;

  private final String table;
  private final RowType columns;
  private final OneInputStreamOperator<RowData, RowData> calc;

  /** Some of the rows that fail now, as text, so that the message names none that has gone. */
  private final Map<String, RuntimeException> examples = new LinkedHashMap<>();

  private long failingRows;
  private @Nullable RuntimeException lastFailure;

  private GuardedCalc(
      StreamOperatorParameters<RowData> parameters,
      String table,
      RowType columns,
      OneInputStreamOperator<RowData, RowData> calc) {
    super(parameters);
    this.table = table;
    this.columns = columns;
    this.calc = calc;
  }

  @Override
  public void open() throws Exception {
    super.open();
    calc.open();
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws Exception {
    RowData row = element.getValue();
    boolean comes = RowDataUtil.isAccumulateMsg(row);
    try {
      calc.processElement(element);
    } catch (ExceptionInChainedOperatorException | UncheckedIOException downstream) {
      throw downstream;
    } catch (RuntimeException e) {
      failingRows += comes ? 1 : -1;
      lastFailure = e;
      if (!comes) {
        examples.remove(describe(row));
      } else if (examples.size() < EXAMPLES_MAX) {
        examples.put(describe(row), e);
      }
    }
  }

  private String describe(RowData row) {
    try {
      Object values = RowValues.toJava(columns, row);
      return Ascii.truncate(RowValues.toJson(values).toString(), ROW_CHARS_MAX, "...");
    } catch (RuntimeException e) {
      // A plan's inner rows may have types that no table has, and this row may yet go away.
      return "one that cannot be shown";
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (failingRows == 0) {
      examples.clear();
      return;
    }
    Optional<String> row = examples.keySet().stream().findFirst();
    RuntimeException failure = row.map(examples::get).orElse(requireNonNull(lastFailure));
    throw RefineryException.badCut(
            ("The SQL of table %s fails on a row, so the job stopped at its last good commit: %s%s"
                    + " Guard the expression with CASE or NULLIF, clean the value first, or use"
                    + " TRY_CAST, which gives null.")
                .formatted(
                    table,
                    SqlError.of(failure)
                        .explain(List.of())
                        .replace("/ by zero", "Division by zero")
                        .replace("'. Overflow.", "', which is no number of that type."),
                    row.map(text -> " The row is " + text + ".").orElse("")))
        .quotingRows(
            "The SQL of table %s fails on a row, so the job stopped at its last good commit."
                .formatted(table));
  }

  @Override
  public void close() throws Exception {
    calc.close();
    super.close();
  }

  static final class Factory extends AbstractStreamOperatorFactory<RowData> {
    private static final long serialVersionUID = 1L;

    private final String table;
    private final RowType columns;
    private final CodeGenOperatorFactory<RowData> calc;

    Factory(String table, RowType columns, CodeGenOperatorFactory<RowData> calc) {
      this.table = table;
      this.columns = columns;
      this.calc = calc;
      setChainingStrategy(ChainingStrategy.ALWAYS);
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T extends StreamOperator<RowData>> T createStreamOperator(
        StreamOperatorParameters<RowData> parameters) {
      calc.setProcessingTimeService(processingTimeService);
      return (T) new GuardedCalc(parameters, table, columns, calc.createStreamOperator(parameters));
    }

    @Override
    public Class<GuardedCalc> getStreamOperatorClass(ClassLoader loader) {
      return GuardedCalc.class;
    }
  }
}
