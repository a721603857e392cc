package dev.refinery.sql.algebra;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/** A bag of rows, and how it is made from others. The maps that these hold keep their order. */
public sealed interface Relation extends Serializable {
  List<Column> columns();

  /** The same with its inputs and its own expressions mapped. */
  Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs);

  default Relation mapInputs(UnaryOperator<Relation> mapper) {
    return map(mapper, expr -> expr);
  }

  default Relation mapExprs(UnaryOperator<Expr> mapper) {
    return map(input -> input, mapper);
  }

  /** With its own expressions mapped, and those of all beneath it. */
  default Relation mapAll(UnaryOperator<Expr> mapper) {
    return map(input -> input.mapAll(mapper), mapper);
  }

  default List<Relation> inputs() {
    List<Relation> inputs = new ArrayList<>(2);
    mapInputs(
        input -> {
          inputs.add(input);
          return input;
        });
    return inputs;
  }

  default List<Expr> exprs() {
    List<Expr> exprs = new ArrayList<>();
    mapExprs(
        expr -> {
          exprs.add(expr);
          return expr;
        });
    return exprs;
  }

  /** Itself and all beneath it, those in subqueries too. */
  default Stream<Relation> nodes() {
    return Streams.stream(Traverser.forTree(Relation::beneath).depthFirstPreOrder(this));
  }

  private List<Relation> beneath() {
    Stream<Relation> subqueries =
        exprs().stream()
            .flatMap(Expr::parts)
            .filter(Subquery.class::isInstance)
            .map(part -> ((Subquery) part).query());
    return Stream.concat(inputs().stream(), subqueries).toList();
  }

  /** The columns that it needs from an outer query. */
  default Set<Column> outerColumns() {
    Set<Column> outer = new LinkedHashSet<>();
    List<Relation> inputs = inputs();
    exprs().forEach(expr -> outer.addAll(expr.uses()));
    inputs.forEach(input -> outer.addAll(input.outerColumns()));
    if (!outer.isEmpty()) {
      inputs.forEach(input -> input.columns().forEach(outer::remove));
    }
    return outer;
  }

  default Relation where(Expr condition) {
    return condition.equals(Literal.TRUE) ? this : new Filter(this, condition);
  }

  /** With only these columns, in this order. */
  default Relation select(Collection<Column> columns) {
    return new Project(this, Maps.toMap(columns, column -> column));
  }

  /** With more columns. */
  default Relation extend(Map<Column, ? extends Expr> more) {
    Map<Column, Expr> all = new LinkedHashMap<>(Maps.toMap(columns(), column -> column));
    all.putAll(more);
    return more.isEmpty() ? this : new Project(this, all);
  }

  private static <K, V> Map<K, V> mapValues(Map<K, V> map, UnaryOperator<V> mapper) {
    return Maps.toMap(map.keySet(), key -> mapper.apply(requireNonNull(map.get(key))));
  }

  private static List<Column> concat(Collection<Column> first, Collection<Column> second) {
    return ImmutableList.<Column>builder().addAll(first).addAll(second).build();
  }

  /** Columns of a stored table, each with its name there. */
  record Scan(String namespace, String table, Map<Column, String> names, Guarantees guarantees)
      implements Relation {
    public Scan {
      names = ImmutableMap.copyOf(names);
    }

    public RowType type() {
      return new RowType(
          names.entrySet().stream()
              .map(each -> new RowType.RowField(each.getValue(), each.getKey().type()))
              .toList());
    }

    @Override
    public List<Column> columns() {
      return List.copyOf(names.keySet());
    }

    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return this;
    }
  }

  /** Constant rows. */
  record Values(List<Column> columns, List<List<Literal>> rows) implements Relation {
    public static final Values ONE_ROW = new Values(List.of(), List.of(List.of()));

    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return this;
    }
  }

  /** One row, with the current date. */
  record Today(Column date) implements Relation {
    @Override
    public List<Column> columns() {
      return List.of(date);
    }

    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return this;
    }
  }

  /** The rows for which a condition is true. */
  record Filter(Relation input, Expr condition) implements Relation {
    @Override
    public List<Column> columns() {
      return input.columns();
    }

    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return new Filter(inputs.apply(input), exprs.apply(condition));
    }
  }

  /** Other columns for each row. One that is passed on keeps its id. */
  record Project(Relation input, Map<Column, Expr> values) implements Relation {
    public Project {
      values = ImmutableMap.copyOf(values);
    }

    @Override
    public List<Column> columns() {
      return List.copyOf(values.keySet());
    }

    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return new Project(inputs.apply(input), mapValues(values, exprs));
    }
  }

  /**
   * Each row with each element of an array, and that element's position from 1.
   *
   * @param outer whether a row without elements stays, with nulls
   */
  record Unnest(Relation input, Expr array, Column element, Column position, boolean outer)
      implements Relation {
    @Override
    public List<Column> columns() {
      return concat(input.columns(), List.of(element, position));
    }

    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return new Unnest(inputs.apply(input), exprs.apply(array), element, position, outer);
    }
  }

  /** The rows of all its parts, whose columns are matched by position. */
  record Union(List<Relation> parts, List<Column> columns) implements Relation {
    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return new Union(parts.stream().map(inputs).toList(), columns);
    }
  }

  /** Until subqueries are unnested, the right input may use the left's columns. */
  record Join(JoinType type, Relation left, Relation right, Expr condition) implements Relation {
    @Override
    public List<Column> columns() {
      return type.yieldsPairs() ? concat(left.columns(), right.columns()) : left.columns();
    }

    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return new Join(type, inputs.apply(left), inputs.apply(right), exprs.apply(condition));
    }
  }

  /** A row for each group; without keys, exactly one. All its columns are new. */
  record Aggregate(Relation input, Map<Column, Expr> keys, Map<Column, AggregateCall> calls)
      implements Relation {
    public Aggregate {
      keys = ImmutableMap.copyOf(keys);
      calls = ImmutableMap.copyOf(calls);
    }

    @Override
    public List<Column> columns() {
      return concat(keys.keySet(), calls.keySet());
    }

    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return new Aggregate(
          inputs.apply(input), mapValues(keys, exprs), mapValues(calls, call -> call.map(exprs)));
    }
  }

  /**
   * Each row with functions of the rows around it in its partition.
   *
   * @param ties the order among peers, which are the rows that {@code order} cannot tell apart
   * @param limit rows are left out where the first call, which is then a rank, is above this
   */
  record Window(
      Relation input,
      List<Expr> partition,
      List<SortField> order,
      List<SortField> ties,
      Map<Column, WindowCall> calls,
      long limit)
      implements Relation {
    public static final long UNLIMITED = Long.MAX_VALUE;

    public Window {
      calls = ImmutableMap.copyOf(calls);
    }

    public Window(
        Relation input,
        List<Expr> partition,
        List<SortField> order,
        Map<Column, WindowCall> calls) {
      this(input, partition, order, List.of(), calls, UNLIMITED);
    }

    public List<SortField> totalOrder() {
      return Stream.concat(order.stream(), ties.stream()).toList();
    }

    /** Of a planned window: whether each row gets the results of its whole partition. */
    public boolean spansPartition() {
      return calls.values().stream().allMatch(each -> each.frame().equals(Frame.WHOLE));
    }

    public Window with(Relation other, Map<Column, WindowCall> otherCalls) {
      return new Window(other, partition, order, ties, otherCalls, limit);
    }

    @Override
    public List<Column> columns() {
      return concat(input.columns(), calls.keySet());
    }

    @Override
    public Relation map(UnaryOperator<Relation> inputs, UnaryOperator<Expr> exprs) {
      return new Window(
          inputs.apply(input),
          partition.stream().map(exprs).toList(),
          SortField.map(order, exprs),
          SortField.map(ties, exprs),
          mapValues(calls, call -> call.map(exprs)),
          limit);
    }
  }
}
