package dev.refinery.sql.optimize;

import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Frame;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.RowFacts;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.algebra.WindowCall;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Leaves windows of two kinds: those whose frames all have an end, and those whose frames all span
 * the partition. A frame that reaches the last row runs in the opposite order.
 */
final class WindowRewrites {
  private WindowRewrites() {}

  static Relation apply(Relation relation, Column.Ids ids) {
    Relation node = relation.mapInputs(input -> apply(input, ids));
    return node instanceof Relation.Window window ? rewrite(window, ids) : node;
  }

  private static Relation rewrite(Relation.Window window, Column.Ids ids) {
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
    Relation.Window both =
        countsRows(forwards) && countsRows(backwards) ? withCopiesNumbered(window, ids) : window;
    Relation rows = over(both.input(), both, forwards, UnaryOperator.identity());
    rows = over(rows, both, backwards, SortField::reversed);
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

  /** So that equal rows stand in one order, whichever way it is run through. */
  private static Relation.Window withCopiesNumbered(Relation.Window window, Column.Ids ids) {
    List<Expr> all =
        Stream.concat(
                window.partition().stream(), window.totalOrder().stream().map(SortField::value))
            .distinct()
            .toList();
    if (RowFacts.isUniqueIn(window.input(), all)) {
      return window;
    }
    Column copy = ids.next(Types.BIGINT);
    WindowCall number =
        new WindowCall(AggregateCall.of(Aggregation.Own.ROW_NUMBER, Types.BIGINT), Frame.RUNNING);
    return new Relation.Window(
        new Relation.Window(window.input(), all, List.of(), Map.of(copy, number)),
        window.partition(),
        window.order(),
        Stream.concat(window.ties().stream(), Stream.of(SortField.ascending(copy))).toList(),
        window.calls(),
        window.limit());
  }

  private static boolean countsRows(Map<Column, WindowCall> calls) {
    return calls.values().stream()
        .anyMatch(
            each ->
                each.frame().rows()
                    && (!each.call().isRank()
                        || each.call().function() == Aggregation.Own.ROW_NUMBER));
  }

  private static Relation over(
      Relation input,
      Relation.Window window,
      Map<Column, WindowCall> calls,
      UnaryOperator<SortField> direction) {
    if (calls.isEmpty()) {
      return input;
    }
    List<SortField> order = window.order().stream().map(direction).toList();
    if (calls.values().stream().anyMatch(each -> each.frame().measuresValues())
        && !order.get(0).value().type().is(LogicalTypeFamily.NUMERIC)) {
      order = SortField.map(order, time -> Call.of("TO_MICROS", Types.BIGINT, time));
    }
    List<SortField> ties =
        countsRows(calls) ? window.ties().stream().map(direction).toList() : List.of();
    return new Relation.Window(input, window.partition(), order, ties, calls, window.limit());
  }
}
