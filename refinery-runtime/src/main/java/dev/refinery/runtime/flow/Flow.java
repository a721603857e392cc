package dev.refinery.runtime.flow;

import dev.refinery.rows.Reshape;
import dev.refinery.rows.RowShape;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * A changelog in a {@link Dataflow}: the rows of some steps' outputs, which may be in several
 * stages.
 */
public final class Flow {
  /** One output of one step. */
  record Tap(int stage, StagePlan.Output output) {}

  /** An input of a {@link KeyedStep}. */
  public record Routed(Flow rows, Routing routing) {}

  final List<Tap> taps;
  private final Dataflow dataflow;
  private final RowType columns;

  Flow(Dataflow dataflow, RowType columns, List<Tap> taps) {
    this.dataflow = dataflow;
    this.columns = columns;
    this.taps = taps;
  }

  public Dataflow dataflow() {
    return dataflow;
  }

  public RowType columns() {
    return columns;
  }

  /** The same rows, under other names. */
  public Flow as(RowType other) {
    return new Flow(dataflow, other, taps);
  }

  /** Another output of the steps that give these rows. */
  public Flow side(int number, RowType itsColumns) {
    return new Flow(
        dataflow,
        itsColumns,
        taps.stream()
            .map(tap -> new Tap(tap.stage, new StagePlan.Output(tap.output.step(), number)))
            .toList());
  }

  public Flow union(Flow other) {
    return new Flow(dataflow, columns, Stream.concat(taps.stream(), other.taps.stream()).toList());
  }

  /** Each stage in which these rows arise gets a copy of the step, with state of its own. */
  public Flow through(RowStep step, String uid, RowType result) {
    return dataflow.chain(this, step, uid, result);
  }

  public Flow apply(RowFunction function, RowType result) {
    return dataflow.chain(this, new Applying(function), null, result);
  }

  /** By the columns' names, as a {@link RowShape} does. A row keeps its kind. */
  public Flow reshape(RowType to) {
    return to.equals(columns) ? this : apply(new Reshaping(columns, to), to);
  }

  public Routed routed(Routing routing) {
    return new Routed(this, routing);
  }

  private static final class Applying extends RowStep {
    private static final long serialVersionUID = 1L;

    private final RowFunction function;

    Applying(RowFunction function) {
      this.function = function;
    }

    @Override
    protected void open() {
      function.open();
    }

    @Override
    protected void accept(RowData row) {
      function.apply(row, context);
    }
  }

  private static final class Reshaping implements RowFunction {
    private static final long serialVersionUID = 1L;

    private final RowType from;
    private final RowType to;
    private transient Function<RowData, RowData> converter;

    Reshaping(RowType from, RowType to) {
      this.from = from;
      this.to = to;
    }

    @Override
    public void open() {
      converter = Reshape.keepingKind(from, to);
    }

    @Override
    public void apply(RowData row, Outputs out) {
      out.emit(converter.apply(row));
    }
  }
}
