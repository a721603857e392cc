package dev.refinery.runtime.window;

import dev.refinery.lake.TableName;
import dev.refinery.rows.Change;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.runtime.operator.GroupStep;
import dev.refinery.runtime.operator.KeyedPages;
import dev.refinery.runtime.operator.Results;
import dev.refinery.sql.aggregate.Aggregator;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Frame;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.algebra.WindowCall;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** OVER and Top-N. It keeps each partition's rows in order, each with its results. */
public final class OrderedGroup extends GroupStep {
  private static final long serialVersionUID = 1L;

  private final List<Column> input;
  private final List<SortField> order;
  private final List<SortField> ties;
  private final Map<Column, WindowCall> calls;
  private final long limit;
  private transient RowFormat format;
  private transient Function<RowData, byte[]> peerKey;
  private transient Function<RowData, byte[]> tieKey;
  private transient Sweep sweep;

  public OrderedGroup(TableName table, Relation.Window plan) {
    super(table);
    input = plan.input().columns();
    order = plan.order();
    ties = plan.ties();
    calls = plan.calls();
    limit = plan.limit();
  }

  @Override
  protected void open() throws Exception {
    super.open();
    format = new RowFormat(Types.row(input));
    peerKey = sql.evaluator.sortKeys(order, input);
    tieKey = sql.evaluator.sortKeys(ties, input);
    Map<Frame, FrameScan> frames = new LinkedHashMap<>();
    List<Supplier<@Nullable Object>> values = new ArrayList<>();
    for (WindowCall each : calls.values()) {
      FrameScan scan =
          frames.computeIfAbsent(
              each.frame(),
              frame -> new FrameScan(new FrameBounds(frame, order, input, sql.evaluator)));
      values.add(
          scan.add(
              new Aggregator(each.call(), input, each.frame().start() == null, sql.evaluator)));
    }
    sweep =
        new Sweep(
            List.copyOf(frames.values()), values, limit, new Results(input, calls.keySet(), sql));
  }

  private record Placed(Slot slot, long copies) {}

  @Override
  protected void apply(Packed key, KeyedPages state, List<Change> changes, boolean settles)
      throws IOException {
    Partition partition = new Partition(state, format);
    state.read(partition::read);
    List<Placed> placed = new ArrayList<>();
    for (NetChange change : NetChange.of(changes, format)) {
      RowData row = format.unpack(change.identity());
      placed.add(
          new Placed(
              Slot.of(peerKey.apply(row), tieKey.apply(row), change.identity()), change.count()));
    }
    // In order, each page is read and written once.
    placed.sort(Comparator.comparing(each -> each.slot.key(), Arrays::compareUnsigned));
    for (Placed each : placed) {
      partition.change(each.slot, each.copies, gone -> sweep.retract(partition, gone));
    }
    if (settles) {
      sweep.settle(partition);
    }
    if (settles && partition.size() == 0) {
      state.clear();
    } else {
      state.write(partition::write);
    }
  }
}
