package dev.refinery.sql.optimize;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Band;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Equality;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.WindowCall;
import dev.refinery.sql.scalar.Comparisons;
import dev.refinery.sql.scalar.Scalars;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Works out the keys and arguments of joins, aggregates and windows before those. Their operators
 * then find keys by their bytes, and only a projection or a condition can fail on a row.
 */
final class Operands {
  private final Column.Ids ids;

  Operands(Column.Ids ids) {
    this.ids = ids;
  }

  Relation apply(Relation relation) {
    Relation node = relation.mapInputs(this::apply);
    if (node instanceof Relation.Join join) {
      return join(join);
    } else if (node instanceof Relation.Aggregate aggregate) {
      Input input = new Input(aggregate.input());
      Map<Column, Expr> keys =
          ImmutableMap.copyOf(Maps.transformValues(aggregate.keys(), input::key));
      Map<Column, AggregateCall> calls =
          ImmutableMap.copyOf(Maps.transformValues(aggregate.calls(), input::call));
      return new Relation.Aggregate(input.rows(), keys, calls);
    } else if (node instanceof Relation.Window window) {
      Input input = new Input(window.input());
      List<Expr> partition = window.partition().stream().<Expr>map(input::key).distinct().toList();
      List<SortField> order = SortField.map(window.order(), input::column);
      List<SortField> ties = SortField.map(window.ties(), input::column);
      Map<Column, WindowCall> calls =
          ImmutableMap.copyOf(
              Maps.transformValues(
                  window.calls(), each -> new WindowCall(input.call(each.call()), each.frame())));
      return new Relation.Window(input.rows(), partition, order, ties, calls, window.limit());
    }
    return node;
  }

  private Relation join(Relation.Join join) {
    Input left = new Input(join.left());
    Input right = new Input(join.right());
    List<Expr> rest = new ArrayList<>(Conditions.conjuncts(join.condition()));
    List<Expr> keys = new ArrayList<>();
    for (Equality equality : Equality.in(join.condition(), join.left(), join.right())) {
      LogicalType type = Comparisons.common(equality.left().type(), equality.right().type());
      // A value that does not fit the common type equals none that does. But it is no null.
      if (!equality.nullsMatch() || equality.left().type().equals(equality.right().type())) {
        rest.remove(equality.conjunct());
        keys.add(
            Conditions.compare(
                left.key(Scalars.tryCast(equality.left(), type)),
                equality.nullsMatch() ? Conditions.SAME : "=",
                right.key(Scalars.tryCast(equality.right(), type))));
      }
    }
    Expr others = Conditions.and(rest);
    Optional<Band> band = Band.in(others, join.left(), join.right());
    if (band.isPresent()) {
      Input bounds = band.get().pointIsLeft() ? right : left;
      Map<Expr, Expr> columns = new HashMap<>();
      columns.put(
          band.get().point(), (band.get().pointIsLeft() ? left : right).column(band.get().point()));
      List.of(band.get().low(), band.get().high())
          .forEach(bound -> columns.put(bound, bounds.column(bound)));
      others = others.replace(columns);
    }
    boolean filtersAfter = join.type() == JoinType.INNER && band.isEmpty() && !keys.isEmpty();
    Expr on = Conditions.and(keys);
    return new Relation.Join(
            join.type(), left.rows(), right.rows(), filtersAfter ? on : Conditions.and(on, others))
        .where(filtersAfter ? others : Literal.TRUE);
  }

  /** An input, and the columns that it is to gain. */
  private final class Input {
    private final Relation relation;
    private final Map<Expr, Column> added = new LinkedHashMap<>();

    Input(Relation relation) {
      this.relation = relation;
    }

    Column column(Expr value) {
      return value instanceof Column column
          ? column
          : added.computeIfAbsent(value, unused -> ids.next(value.type()));
    }

    Column key(Expr value) {
      return column(Scalars.canonical(value));
    }

    /** An argument is worked out only for the rows that the filter admits. */
    AggregateCall call(AggregateCall call) {
      return call.map(
          value -> {
            boolean isFraction =
                call.function() == Aggregation.Own.PERCENTILE && value.equals(call.arg(1));
            if (value instanceof Literal || isFraction) {
              return value;
            }
            boolean guarded =
                value instanceof Call
                    && !value.equals(call.filter())
                    && !call.filter().equals(Literal.TRUE);
            Expr admitted =
                guarded
                    ? Conditions.choose(call.filter(), value, Literal.nullOf(value.type()))
                    : value;
            return call.distinct() ? key(admitted) : column(admitted);
          });
    }

    Relation rows() {
      Map<Column, Expr> values = new LinkedHashMap<>();
      added.forEach((value, column) -> values.put(column, value));
      return relation.extend(values);
    }
  }
}
