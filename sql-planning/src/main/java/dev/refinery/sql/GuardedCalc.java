package dev.refinery.sql;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.RefineryException;
import java.io.UncheckedIOException;
import java.util.List;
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
import org.jspecify.annotations.Nullable;

/**
 * Runs a projection or filter that may fail on a row which batch never sees, as {@code 100 / (n -
 * 1)} does while a count passes 1. Such a row is left out, and so is its retraction, which fails
 * the same way. Only a failing row that is still there at a barrier stops the job.
 */
final class GuardedCalc extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final String table;
  private final OneInputStreamOperator<RowData, RowData> calc;
  private long failingRows;
  private @Nullable Exception failure;

  private GuardedCalc(
      StreamOperatorParameters<RowData> parameters,
      String table,
      OneInputStreamOperator<RowData, RowData> calc) {
    super(parameters);
    this.table = table;
    this.calc = calc;
  }

  @Override
  public void open() throws Exception {
    super.open();
    calc.open();
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws Exception {
    int sign = RowDataUtil.isAccumulateMsg(element.getValue()) ? 1 : -1;
    try {
      calc.processElement(element);
    } catch (ExceptionInChainedOperatorException | UncheckedIOException downstream) {
      throw downstream;
    } catch (RuntimeException e) {
      failingRows += sign;
      failure = sign > 0 ? e : failure;
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (failingRows != 0) {
      throw RefineryException.badCut(
          ("The SQL of table %s fails on a row, so the job stopped at its last good commit: %s"
                  + " Guard the expression with CASE, NULLIF or TRY_CAST.")
              .formatted(table, SqlError.of(requireNonNull(failure)).explain(List.of())));
    }
  }

  @Override
  public void close() throws Exception {
    calc.close();
    super.close();
  }

  static final class Factory extends AbstractStreamOperatorFactory<RowData> {
    private static final long serialVersionUID = 1L;

    private final String table;
    private final CodeGenOperatorFactory<RowData> calc;

    Factory(String table, CodeGenOperatorFactory<RowData> calc) {
      this.table = table;
      this.calc = calc;
      setChainingStrategy(ChainingStrategy.ALWAYS);
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T extends StreamOperator<RowData>> T createStreamOperator(
        StreamOperatorParameters<RowData> parameters) {
      calc.setProcessingTimeService(processingTimeService);
      return (T) new GuardedCalc(parameters, table, calc.createStreamOperator(parameters));
    }

    @Override
    public Class<GuardedCalc> getStreamOperatorClass(ClassLoader loader) {
      return GuardedCalc.class;
    }
  }
}
