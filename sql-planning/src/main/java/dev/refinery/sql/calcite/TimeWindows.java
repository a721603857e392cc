package dev.refinery.sql.calcite;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Frame;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.algebra.WindowCall;
import dev.refinery.sql.scalar.Scalars;
import dev.refinery.sql.text.Inexact;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.TimestampType;

/**
 * Gives rows the start and end of their TUMBLE, HOP, CUMULATE or SESSION. With no watermark, a late
 * row restates its windows.
 */
final class TimeWindows {
  private static final LogicalType BOUND = new TimestampType(3);

  /** Rows that have a time, each once for each of its windows. */
  record Assigned(Relation rows, Column start, Column end) {
    /** A window's last millisecond. */
    Expr time(LogicalType type) {
      return Call.of("FROM_MICROS", type, plus(micros(end), -1000));
    }
  }

  private final Column.Ids ids;
  private final Relation rows;
  private final Column time;

  private TimeWindows(Column.Ids ids, Relation input, Expr timestamp) {
    this.ids = ids;
    time = ids.next(Types.BIGINT);
    rows = input.where(Conditions.isNotNull(timestamp)).extend(Map.of(time, micros(timestamp)));
  }

  /** Of {@code TABLE(TUMBLE(TABLE t, DESCRIPTOR(time), ...))} and its like. */
  static Relation table(QueryBinder query, SqlCall from) {
    SqlValidatorScope scope = query.validator.getJoinScope(from);
    SqlCall call = new SqlCallBinding(query.validator, scope, from.operand(0)).permutedCall();
    SqlNode table = call.operand(0);
    List<SqlNode> partition = List.of();
    if (table.getKind() == SqlKind.SET_SEMANTICS_TABLE) {
      partition = ((SqlCall) table).<SqlNodeList>operand(1);
      table = ((SqlCall) table).operand(0);
    }
    Relation input = query.relation(table);
    List<String> names = query.validator.getValidatedNodeType(table).getFieldNames();
    Function<SqlNode, Expr> column =
        name -> input.columns().get(names.indexOf(Iterables.getLast(((SqlIdentifier) name).names)));
    Expr timestamp = column.apply(call.<SqlCall>operand(1).operand(0));
    List<SqlNode> intervals =
        call.getOperandList().stream()
            .skip(2)
            .filter(node -> node.getKind() != SqlKind.DEFAULT)
            .toList();
    Assigned assigned =
        new TimeWindows(query.ids, input, timestamp)
            .assign(
                call.getOperator().getName(),
                lengths(new ExprBinder(query, scope, null).all(intervals)),
                Lists.transform(partition, column::apply));
    Column last = query.ids.next(timestamp.type());
    return assigned
        .rows
        .extend(Map.of(last, assigned.time(last.type())))
        .select(
            ImmutableList.<Column>builder()
                .addAll(input.columns())
                .add(assigned.start, assigned.end, last)
                .build());
  }

  /** Of {@code GROUP BY TUMBLE(time, ...)} and its like. Sessions are those of the other keys. */
  static Assigned group(
      QueryBinder query, Relation input, SqlCall call, ExprBinder exprs, List<Expr> otherKeys) {
    List<Expr> args = exprs.all(call.getOperandList());
    return new TimeWindows(query.ids, input, args.get(0))
        .assign(call.getKind().name(), lengths(args.subList(1, args.size())), otherKeys);
  }

  private static List<Long> lengths(List<Expr> intervals) {
    return intervals.stream()
        .map(
            interval -> {
              if (interval instanceof Literal literal
                  && literal.value() instanceof Number millis
                  && !interval.type().is(LogicalTypeRoot.INTERVAL_YEAR_MONTH)) {
                return Math.multiplyExact(millis.longValue(), 1000);
              }
              throw new Inexact(
                  "a window's length is a constant interval of days or less. For months, group by"
                      + " DATE_TRUNC('month', t).",
                  "INTERVAL");
            })
        .toList();
  }

  private Assigned assign(String kind, List<Long> lengths, List<Expr> partition) {
    int sizes = kind.equals("HOP") || kind.equals("CUMULATE") ? 2 : 1;
    if (lengths.subList(0, sizes).stream().anyMatch(length -> length <= 0)) {
      throw new Inexact("a window's length must be above zero.", kind);
    }
    long step = lengths.get(0);
    long size = lengths.get(sizes - 1);
    long offset = lengths.size() > sizes ? lengths.get(sizes) : 0;
    Column each = ids.next(Types.BIGINT);
    Function<Expr, Relation> unnested =
        series -> new Relation.Unnest(rows, series, each, ids.next(Types.INT), false);
    return switch (kind) {
      case "TUMBLE" ->
          bounded(rows, floor(time, size, offset), plus(floor(time, size, offset), size));
      case "HOP" ->
          bounded(
              unnested.apply(
                  series(plus(floor(plus(time, -size), step, offset), step), plus(time, 1), step)),
              each,
              plus(each, size));
      case "CUMULATE" -> {
        if (size % step != 0) {
          throw new Inexact("the size of its CUMULATE must be a multiple of the step.", kind);
        }
        yield bounded(
            unnested.apply(
                series(
                    plus(floor(time, step, offset), step),
                    plus(floor(time, size, offset), size + 1),
                    step)),
            floor(time, size, offset),
            each);
      }
      default -> sessions(partition, size);
    };
  }

  /**
   * A session begins at the last row so far that has no other within the gap before it, and ends
   * likewise.
   */
  private Assigned sessions(List<Expr> partition, long gap) {
    List<SortField> order = List.of(SortField.ascending(time));
    Column before = ids.next(Types.BIGINT);
    Column after = ids.next(Types.BIGINT);
    AggregateCall neighbour = AggregateCall.of(Aggregation.Own.MIN, Types.BIGINT, time);
    Relation linked =
        new Relation.Window(
            rows,
            partition,
            order,
            ImmutableMap.of(
                before,
                new WindowCall(neighbour, Frame.at(-1)),
                after,
                new WindowCall(neighbour, Frame.at(1))));
    Column first = ids.next(Types.BIGINT);
    Column last = ids.next(Types.BIGINT);
    Expr begins =
        Conditions.or(Conditions.isNull(before), Conditions.compare(plus(before, gap), "<", time));
    Expr ends =
        Conditions.or(Conditions.isNull(after), Conditions.compare(plus(time, gap), "<", after));
    Relation spanned =
        new Relation.Window(
            linked,
            partition,
            order,
            ImmutableMap.of(
                first,
                    new WindowCall(
                        AggregateCall.of(Aggregation.Own.MAX, Types.BIGINT, time).where(begins),
                        Frame.DEFAULT),
                last, new WindowCall(neighbour.where(ends), Frame.DEFAULT.reversed())));
    return bounded(spanned, first, plus(last, gap));
  }

  private Assigned bounded(Relation input, Expr from, Expr to) {
    Column start = ids.next(BOUND);
    Column end = ids.next(BOUND);
    return new Assigned(
        input.extend(ImmutableMap.of(start, bound(from), end, bound(to))), start, end);
  }

  private static Expr bound(Expr micros) {
    return Scalars.cast(Call.of("FROM_MICROS", new TimestampType(), micros), BOUND);
  }

  /** From the first number up to, but without, the last. */
  static Expr series(Expr from, Expr to, long step) {
    return Call.of("SERIES", new ArrayType(Types.BIGINT), from, to, Literal.of(step));
  }

  private static Expr floor(Expr micros, long step, long offset) {
    return Call.of(
        "-",
        Types.BIGINT,
        micros,
        Call.of("FLOOR_MOD", Types.BIGINT, plus(micros, -offset), Literal.of(step)));
  }

  private static Expr plus(Expr micros, long more) {
    return more == 0 ? micros : Call.of("+", Types.BIGINT, micros, Literal.of(more));
  }

  private static Expr micros(Expr timestamp) {
    return Call.of("TO_MICROS", Types.BIGINT, timestamp);
  }
}
