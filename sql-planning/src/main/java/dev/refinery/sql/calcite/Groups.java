package dev.refinery.sql.calcite;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.Maps;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.algebra.WindowCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.validate.AggregatingSelectScope;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * The GROUP BY of one SELECT, and the aggregates and window functions that its expressions call.
 */
final class Groups {
  private record Ordering(List<Expr> partition, List<SortField> order) {}

  private final QueryBinder query;
  private final boolean aggregates;
  private final List<Expr> keys = new ArrayList<>();
  private final List<ImmutableBitSet> sets = new ArrayList<>();
  private final Map<Expr, Column> grouped = new LinkedHashMap<>();
  private final Map<AggregateCall, Column> calls = new LinkedHashMap<>();
  private final Map<Ordering, Map<WindowCall, Column>> windows = new LinkedHashMap<>();

  /** Which of several grouping sets a result's row is of. */
  private final Column set;

  private Relation input;
  private TimeWindows.@Nullable Assigned timeWindow;

  Groups(QueryBinder query, SqlSelect select, Relation input) {
    this.query = query;
    this.input = input;
    set = query.ids.next(Types.BIGINT);
    aggregates = query.validator.isAggregate(select);
    if (aggregates) {
      AggregatingSelectScope.Resolved clause =
          ((AggregatingSelectScope) query.validator.getSelectScope(select)).resolved.get();
      bindKeys(
          clause.groupExprList, new ExprBinder(query, query.validator.getWhereScope(select), null));
      sets.addAll(clause.groupSets);
    }
  }

  /** One group for each value of the keys. */
  Groups(QueryBinder query, Relation input, List<Expr> keys) {
    this.query = query;
    this.input = input;
    set = query.ids.next(Types.BIGINT);
    aggregates = true;
    keys.forEach(key -> grouped.computeIfAbsent(key, query.ids::of));
  }

  private void bindKeys(List<SqlNode> nodes, ExprBinder exprs) {
    Predicate<SqlNode> isWindow =
        node -> node instanceof SqlCall call && call.getOperator().isGroup();
    List<Expr> plain = exprs.all(nodes.stream().filter(isWindow.negate()).toList());
    Iterator<Expr> next = plain.iterator();
    List<Expr> ends = new ArrayList<>();
    for (SqlNode node : nodes) {
      if (isWindow.test(node)) {
        timeWindow = TimeWindows.group(query, input, (SqlCall) node, exprs, plain);
        input = timeWindow.rows();
        keys.add(timeWindow.start());
        ends.add(timeWindow.end());
      } else {
        keys.add(next.next());
      }
    }
    Stream.concat(keys.stream(), ends.stream())
        .forEach(key -> grouped.computeIfAbsent(key, query.ids::of));
  }

  TimeWindows.Assigned timeWindow() {
    if (timeWindow == null) {
      throw new ValidationException("A window's start or end needs that window in GROUP BY");
    }
    return timeWindow;
  }

  Column aggregate(AggregateCall call) {
    return calls.computeIfAbsent(call, unused -> query.ids.next(call.type()));
  }

  Column window(List<Expr> partition, List<SortField> order, WindowCall call) {
    return windows
        .computeIfAbsent(new Ordering(partition, order), unused -> new LinkedHashMap<>())
        .computeIfAbsent(call, unused -> query.ids.next(call.call().type()));
  }

  /** A bit for each value, set in the rows that are not grouped by it. */
  Expr grouping(List<Expr> values) {
    return bySet(
        index -> {
          long bits = 0;
          for (Expr value : values) {
            bits = 2 * bits + (isIn(sets.get(index), value) ? 0 : 1);
          }
          return Literal.of(bits);
        });
  }

  /** Tells repeated grouping sets apart. */
  Expr groupId() {
    return bySet(
        index -> Literal.of(Collections.frequency(sets.subList(0, index), sets.get(index))));
  }

  private boolean isIn(ImmutableBitSet members, Expr key) {
    return members.asList().stream().map(keys::get).anyMatch(key::equals);
  }

  private Expr bySet(IntFunction<Expr> value) {
    List<Expr> args = new ArrayList<>();
    for (int index = 1; index < sets.size(); index++) {
      args.addAll(List.of(Conditions.compare(set, "=", Literal.of(index)), value.apply(index)));
    }
    args.add(value.apply(0));
    return args.size() == 1 ? args.get(0) : Call.of("CASE", Types.BIGINT, args);
  }

  /** An expression over the input's columns as one over the groups'. */
  Expr over(Expr expr) {
    return expr.replace(Maps.filterKeys(grouped, key -> !(key instanceof Literal)));
  }

  /** The groups, once all expressions have been bound. */
  Relation rows() {
    if (!aggregates) {
      return input;
    }
    return sets.size() > 1
        ? inSets()
        : new Relation.Aggregate(input, inverse(grouped), inverse(calls));
  }

  /**
   * Each row goes into a group of each set. The empty set also gets a row that no call counts, so
   * that it has its result without input.
   */
  private Relation inSets() {
    Column index = query.ids.next(Types.BIGINT);
    Column real = query.ids.next(Types.BOOLEAN);
    Relation rows =
        new Relation.Unnest(
                input,
                TimeWindows.series(Literal.of(0), Literal.of(sets.size()), 1),
                index,
                query.ids.next(Types.INT),
                false)
            .extend(Map.of(real, Literal.TRUE));
    List<Column> columns =
        rows.columns().stream().map(column -> query.ids.next(column.type())).toList();
    List<List<Literal>> padding = new ArrayList<>();
    Map<Column, Expr> values = new LinkedHashMap<>(Map.of(set, index));
    for (int i = 0; i < sets.size(); i++) {
      Literal own = Literal.of(i);
      if (sets.get(i).isEmpty()) {
        padding.add(
            rows.columns().stream()
                .map(column -> column.equals(index) ? own : Literal.nullOf(column.type()))
                .toList());
      }
    }
    grouped.forEach(
        (key, column) -> {
          List<Expr> members = new ArrayList<>(List.of(index));
          IntStream.range(0, sets.size())
              .filter(i -> isIn(sets.get(i), key))
              .forEach(i -> members.add(Literal.of(i)));
          values.put(
              column,
              Conditions.choose(
                  Call.of("IN", Types.BOOLEAN, members), key, Literal.nullOf(key.type())));
        });
    if (padding.isEmpty()) {
      return new Relation.Aggregate(rows, values, inverse(calls));
    }
    Map<Column, Column> united =
        Maps.toMap(rows.columns(), column -> query.ids.next(column.type()));
    Relation padded =
        new Relation.Union(
            List.of(rows, new Relation.Values(columns, padding)), List.copyOf(united.values()));
    return new Relation.Aggregate(
            padded, values, Maps.transformValues(inverse(calls), call -> call.where(real)))
        .mapExprs(expr -> expr.replace(united));
  }

  /** The rows with the results of all window functions. */
  Relation windowed(Relation rows) {
    Relation result = rows;
    for (Map.Entry<Ordering, Map<WindowCall, Column>> each : windows.entrySet()) {
      result =
          new Relation.Window(
                  result, each.getKey().partition, each.getKey().order, inverse(each.getValue()))
              .mapExprs(this::over);
    }
    return result;
  }

  private static <T> Map<Column, T> inverse(Map<T, Column> columns) {
    return ImmutableBiMap.copyOf(columns).inverse();
  }
}
