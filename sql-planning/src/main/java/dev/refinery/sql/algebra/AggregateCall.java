package dev.refinery.sql.algebra;

import com.google.common.collect.Streams;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * An aggregate of the rows of a group or a frame.
 *
 * @param filter which rows count
 * @param order of the rows, for the functions that depend on it
 */
public record AggregateCall(
    Aggregation function,
    List<Expr> args,
    boolean distinct,
    Expr filter,
    List<SortField> order,
    LogicalType type)
    implements Serializable {
  public static final AggregateCall COUNT_ALL = of(Aggregation.Own.COUNT, Types.BIGINT);

  public static AggregateCall of(Aggregation function, LogicalType type, Expr... args) {
    return new AggregateCall(
        function, List.of(args), false, Literal.TRUE, List.of(), Types.plain(type));
  }

  public Expr arg(int index) {
    return args.get(index);
  }

  public AggregateCall where(Expr condition) {
    return new AggregateCall(
        function, args, distinct, Conditions.and(filter, condition), order, type);
  }

  public AggregateCall orderedBy(List<SortField> fields) {
    return new AggregateCall(function, args, distinct, filter, fields, type);
  }

  public AggregateCall withDistinct(boolean once) {
    return new AggregateCall(function, args, once, filter, order, type);
  }

  public boolean dependsOnOrder() {
    return function == Aggregation.Own.NTH || function == Aggregation.Own.LIST;
  }

  public boolean isRank() {
    return function == Aggregation.Own.ROW_NUMBER
        || function == Aggregation.Own.RANK
        || function == Aggregation.Own.DENSE_RANK;
  }

  public AggregateCall map(UnaryOperator<Expr> mapper) {
    return new AggregateCall(
        function,
        args.stream().map(mapper).toList(),
        distinct,
        mapper.apply(filter),
        SortField.map(order, mapper),
        type);
  }

  /** The columns that it reads. */
  public List<Column> uses() {
    return Streams.concat(args.stream(), Stream.of(filter), order.stream().map(SortField::value))
        .flatMap(expr -> expr.uses().stream())
        .distinct()
        .toList();
  }
}
