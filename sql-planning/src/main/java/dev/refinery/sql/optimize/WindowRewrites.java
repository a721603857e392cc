package dev.refinery.sql.optimize;

import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Frame;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.algebra.WindowCall;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Leaves windows of two kinds: those whose frames all have an end, and those whose frames all span
 * the partition. A frame that reaches the last row runs in the opposite order.
 */
final class WindowRewrites {
  private WindowRewrites() {}

  static Relation apply(Relation relation) {
    Relation node = relation.mapInputs(WindowRewrites::apply);
    return node instanceof Relation.Window window ? rewrite(window) : node;
  }

  private static Relation rewrite(Relation.Window window) {
    Map<Column, WindowCall> forwards = new LinkedHashMap<>();
    Map<Column, WindowCall> backwards = new LinkedHashMap<>();
    Map<Column, WindowCall> whole = new LinkedHashMap<>();
    window
        .calls()
        .forEach(
            (column, each) -> {
              AggregateCall call = ordered(each, window);
              Frame frame = each.frame();
              if ((frame.start() == null && frame.end() == null)
                  || (!frame.rows() && window.order().isEmpty())) {
                whole.put(column, new WindowCall(call, Frame.WHOLE));
              } else if (frame.end() == null) {
                backwards.put(column, new WindowCall(call, frame.reversed()));
              } else {
                forwards.put(column, new WindowCall(call, frame));
              }
            });
    Relation rows = over(window.input(), window, forwards, UnaryOperator.identity());
    rows = over(rows, window, backwards, SortField::reversed, forwards.keySet());
    return whole.isEmpty() ? rows : new Relation.Window(rows, window.partition(), List.of(), whole);
  }

  private static AggregateCall ordered(WindowCall each, Relation.Window window) {
    AggregateCall call = each.call();
    Frame frame = each.frame();
    if (call.isRank()) {
      return call.function() == Aggregation.Own.ROW_NUMBER ? call : call.orderedBy(window.order());
    }
    boolean oneRow =
        frame.rows()
            && frame.start() != null
            && frame.end() != null
            && frame.start().compareTo(frame.end()) == 0;
    if (!call.dependsOnOrder() || oneRow) {
      return call;
    }
    return call.orderedBy(
        call.distinct()
            ? List.of(SortField.ascending(call.arg(0)))
            : Stream.concat(call.order().stream(), window.totalOrder().stream()).toList());
  }

  private static Relation over(
      Relation input,
      Relation.Window window,
      Map<Column, WindowCall> calls,
      UnaryOperator<SortField> direction) {
    return over(input, window, calls, direction, Set.of());
  }

  /** {@code numbering} are the results by which equal rows have already been told apart. */
  private static Relation over(
      Relation input,
      Relation.Window window,
      Map<Column, WindowCall> calls,
      UnaryOperator<SortField> direction,
      Set<Column> numbering) {
    if (calls.isEmpty()) {
      return input;
    }
    List<SortField> order = window.order().stream().map(direction).toList();
    if (calls.values().stream().anyMatch(each -> each.frame().measuresValues())
        && !order.get(0).value().type().is(LogicalTypeFamily.NUMERIC)) {
      order = SortField.map(order, time -> Call.of("TO_MICROS", Types.BIGINT, time));
    }
    boolean countsRows =
        calls.values().stream()
            .anyMatch(
                each ->
                    each.frame().rows()
                        && (!each.call().isRank()
                            || each.call().function() == Aggregation.Own.ROW_NUMBER));
    List<SortField> ties =
        Stream.concat(window.ties().stream(), numbering.stream().map(SortField::ascending))
            .map(direction)
            .toList();
    return new Relation.Window(
        input, window.partition(), order, countsRows ? ties : List.of(), calls, window.limit());
  }
}
