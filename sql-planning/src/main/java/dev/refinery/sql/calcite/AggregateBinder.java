package dev.refinery.sql.calcite;

import static dev.refinery.sql.algebra.Aggregation.Own.COUNT;
import static dev.refinery.sql.algebra.Aggregation.Own.LIST;
import static dev.refinery.sql.algebra.Aggregation.Own.MAX;
import static dev.refinery.sql.algebra.Aggregation.Own.MIN;
import static dev.refinery.sql.algebra.Aggregation.Own.NTH;
import static dev.refinery.sql.algebra.Aggregation.Own.PERCENTILE;
import static dev.refinery.sql.algebra.Aggregation.Own.PERCENTILE_DISC;
import static dev.refinery.sql.algebra.Aggregation.Own.RANK;
import static dev.refinery.sql.algebra.Aggregation.Own.ROW_NUMBER;
import static dev.refinery.sql.algebra.Aggregation.Own.VAR_POP;
import static dev.refinery.sql.algebra.Aggregation.Own.VAR_SAMP;
import static java.util.Objects.requireNonNull;

import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Frame;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Subquery;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.algebra.WindowCall;
import dev.refinery.sql.scalar.Numbers;
import dev.refinery.sql.scalar.Scalars;
import dev.refinery.sql.text.Inexact;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.SqlWindow;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Binds aggregates and window functions, all to the few that {@link Aggregation} has. */
final class AggregateBinder {
  private static final Set<SqlKind> CLAUSES =
      Set.of(
          SqlKind.OVER,
          SqlKind.FILTER,
          SqlKind.WITHIN_GROUP,
          SqlKind.IGNORE_NULLS,
          SqlKind.RESPECT_NULLS);

  private final QueryBinder query;
  private final ExprBinder exprs;
  private final Groups groups;
  private Expr filter = Literal.TRUE;
  private List<SortField> order = List.of();
  private boolean ignoresNulls;
  private boolean distinct;
  private @Nullable Over over;

  private record Over(List<Expr> partition, List<SortField> order, Frame frame) {}

  /** It binds one call. */
  AggregateBinder(QueryBinder query, ExprBinder exprs, Groups groups) {
    this.query = query;
    this.exprs = exprs;
    this.groups = groups;
  }

  /** The call is to see only these rows. */
  AggregateBinder where(Expr condition) {
    filter = Conditions.and(filter, condition);
    return this;
  }

  static boolean takes(SqlCall call) {
    return call.isA(CLAUSES) || call.getOperator().isAggregator();
  }

  Expr bind(SqlCall whole) {
    LogicalType type = exprs.typeOf(whole);
    SqlCall call = whole;
    for (; call.isA(CLAUSES); call = call.operand(0)) {
      switch (call.getKind()) {
        case OVER -> over = over(call.operand(1));
        case FILTER -> where(exprs.condition(call.operand(1)));
        case WITHIN_GROUP -> order = order(call.operand(1));
        default -> ignoresNulls = call.getKind() == SqlKind.IGNORE_NULLS;
      }
    }
    distinct =
        call.getFunctionQuantifier() != null
            && call.getFunctionQuantifier().getValue() == SqlSelectKeyword.DISTINCT;
    List<Expr> args = call.isCountStar() ? List.of() : exprs.all(call.getOperandList());
    if (Operators.userFunction(call.getOperator()).isPresent()) {
      return result(new Aggregation.User(new FlinkCalls(query, exprs).userCode(call)), type, args);
    } else if (distinct && order.stream().anyMatch(field -> !args.contains(field.value()))) {
      throw new Inexact(
          "with DISTINCT, an aggregate can be ordered only by its value.", "DISTINCT");
    }
    return Scalars.cast(
        builtIn(call, call.getOperator().getName().toUpperCase(Locale.ROOT), args, type), type);
  }

  private List<SortField> order(SqlNodeList items) {
    return items.stream().map(item -> exprs.sortField(item, key -> key)).toList();
  }

  private Over over(SqlNode written) {
    SqlWindow window = query.validator.resolveWindow(written, exprs.scope);
    // Where it adds a frame to a named window, Calcite drops that frame, and does not check it.
    SqlWindow own =
        written instanceof SqlIdentifier name
            ? requireNonNull(exprs.scope.lookupWindow(name.getSimple()))
            : (SqlWindow) written;
    if (!own.isAllowPartial()) {
      throw new Inexact(
          "a frame is always allowed to be partial. Compare its COUNT(*) instead.", "DISALLOW");
    }
    List<SortField> fields = order(window.getOrderList());
    SqlNode start = own.getLowerBound();
    Frame frame =
        start == null
            ? Frame.DEFAULT
            : new Frame(
                own.isRows(),
                distance(start),
                own.getUpperBound() == null ? BigDecimal.ZERO : distance(own.getUpperBound()));
    if (frame.measuresValues()) {
      LogicalTypeFamily measured =
          hasInterval(own) ? LogicalTypeFamily.DATETIME : LogicalTypeFamily.NUMERIC;
      if (fields.size() != 1 || !fields.get(0).value().type().is(measured)) {
        throw new Inexact(
            "a RANGE is measured on one ordered value: a number by numbers, or a time by"
                + " intervals.",
            "RANGE");
      } else if (measured == LogicalTypeFamily.NUMERIC) {
        fields = List.of(fields.get(0).with(measurable(fields.get(0).value(), frame)));
      }
    }
    return new Over(exprs.all(window.getPartitionList()), fields, frame);
  }

  private boolean hasInterval(SqlWindow window) {
    return Stream.of(window.getLowerBound(), window.getUpperBound())
        .anyMatch(
            bound ->
                bound instanceof SqlCall call
                    && exprs.typeOf(call.operand(0)).is(LogicalTypeFamily.INTERVAL));
  }

  /** In a type that holds the frame's distances too. */
  private static Expr measurable(Expr number, Frame frame) {
    LogicalType type = number.type();
    int scale =
        Stream.of(frame.start(), frame.end())
            .filter(Objects::nonNull)
            .mapToInt(distance -> distance.stripTrailingZeros().scale())
            .max()
            .orElse(0);
    return Scalars.cast(
        number,
        Types.isFloating(type)
            ? Types.DOUBLE
            : Types.isInteger(type) && scale <= 0
                ? Types.BIGINT
                : Types.decimal(Types.whole(type), Math.max(scale, Types.scale(type))));
  }

  private @Nullable BigDecimal distance(SqlNode bound) {
    if (!(bound instanceof SqlCall call)) {
      return SqlWindow.isCurrentRow(bound) ? BigDecimal.ZERO : null;
    }
    Expr length = exprs.bind(call.<SqlNode>operand(0));
    if (!(length instanceof Literal literal)
        || literal.value() == null
        || length.type().is(LogicalTypeRoot.INTERVAL_YEAR_MONTH)) {
      throw new Inexact(
          "a frame's bound is a constant number, or an interval of days or less.",
          call.getKind().name());
    }
    BigDecimal size =
        Numbers.exact(literal.value())
            .movePointRight(length.type().is(LogicalTypeRoot.INTERVAL_DAY_TIME) ? 3 : 0);
    return call.getKind() == SqlKind.PRECEDING ? size.negate() : size;
  }

  private Expr builtIn(SqlCall call, String name, List<Expr> args, LogicalType type) {
    return switch (name) {
      case "COUNT", "SUM", "AVG", "MIN", "MAX", "VAR_POP", "VAR_SAMP" ->
          result(Aggregation.Own.valueOf(name), type, args);
      case "APPROX_COUNT_DISTINCT" -> {
        distinct = true;
        yield result(COUNT, type, args);
      }
      case "BOOL_AND", "ANY_VALUE" -> result(MIN, type, args);
      case "BOOL_OR" -> result(MAX, type, args);
      case "VARIANCE" -> result(VAR_SAMP, type, args);
      case "STDDEV", "STDDEV_SAMP", "STDDEV_POP" ->
          Call.of("SQRT", type, result(name.endsWith("POP") ? VAR_POP : VAR_SAMP, type, args));
      case "MEDIAN" ->
          result(PERCENTILE, type, List.of(args.get(0), new Literal(0.5, Types.DOUBLE)));
      case "PERCENTILE" -> percentile(PERCENTILE, type, args);
      case "PERCENTILE_CONT", "PERCENTILE_DISC" -> {
        if (order.size() != 1
            || (name.endsWith("CONT")
                && !order.get(0).value().type().is(LogicalTypeFamily.NUMERIC))) {
          throw new Inexact(
              "%s takes its one number from WITHIN GROUP (ORDER BY ...).".formatted(name), name);
        }
        yield percentile(
            name.endsWith("CONT") ? PERCENTILE : PERCENTILE_DISC,
            type,
            List.of(order.get(0).value(), args.get(0)));
      }
      case "ARRAY_AGG", "ARRAY_AGG IGNORE NULLS" -> list(args.get(0), name.endsWith("NULLS"));
      case "LISTAGG" ->
          Call.of(
              "JOINED",
              type,
              list(args.get(0), true),
              args.size() > 1 ? constant(args.get(1), name) : Literal.of(","));
      case "COLLECT" -> Call.of("COUNTED", type, list(args.get(0), true));
      case "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE" -> {
        long position =
            args.size() > 1 ? count(args.get(1), name, 1) : name.startsWith("FIRST") ? 1 : -1;
        yield result(nth(args.get(0), position, ignoresNulls || over == null));
      }
      case "MIN_BY", "MAX_BY" -> {
        order = List.of(new SortField(args.get(1), name.equals("MAX_BY"), false));
        filter = Conditions.and(filter, Conditions.isNotNull(args.get(1)));
        yield result(nth(args.get(0), 1, true));
      }
      case "GROUPING", "GROUPING_ID" -> groups.grouping(args);
      case "GROUP_ID" -> groups.groupId();
      case "ROW_NUMBER", "RANK", "DENSE_RANK" -> rank(Aggregation.Own.valueOf(name));
      case "NTILE" ->
          Call.of(
              "NTILE_OF",
              Types.BIGINT,
              rank(ROW_NUMBER),
              inFrame(AggregateCall.COUNT_ALL, Frame.WHOLE),
              Literal.of(count(args.get(0), name, 1)));
      case "CUME_DIST" ->
          Call.of(
              "/",
              type,
              inFrame(AggregateCall.COUNT_ALL, Frame.DEFAULT),
              inFrame(AggregateCall.COUNT_ALL, Frame.WHOLE));
      case "PERCENT_RANK" -> {
        Expr others =
            Call.of(
                "-", Types.BIGINT, inFrame(AggregateCall.COUNT_ALL, Frame.WHOLE), Literal.of(1));
        yield Conditions.choose(
            Conditions.compare(others, "=", Literal.of(0)),
            new Literal(0.0, Types.DOUBLE),
            Call.of(
                "/", Types.DOUBLE, Call.of("-", Types.BIGINT, rank(RANK), Literal.of(1)), others));
      }
      case "LAG", "LEAD" ->
          neighbour(
              args,
              (name.equals("LAG") ? -1 : 1)
                  * (args.size() > 1 ? count(args.get(1), name, Long.MIN_VALUE) : 1));
      default -> throw QueryBinder.unsupported(call);
    };
  }

  private static Expr constant(Expr arg, String function) {
    if (!arg.uses().isEmpty() || arg.parts().anyMatch(Subquery.class::isInstance)) {
      throw new Inexact(
          "the second argument of %s must be a constant.".formatted(function), function);
    }
    return arg;
  }

  private static long count(Expr arg, String function, long least) {
    OptionalLong count = Literal.integer(arg);
    if (count.isEmpty() || count.getAsLong() < least) {
      throw new Inexact(
          "%s counts rows with a constant integer%s."
              .formatted(function, least > 0 ? " above zero" : ""),
          function);
    }
    return count.getAsLong();
  }

  private Expr percentile(Aggregation function, LogicalType type, List<Expr> args) {
    constant(args.get(1), "PERCENTILE");
    return result(function, type, args);
  }

  private Expr list(Expr value, boolean skipsNulls) {
    AggregateCall call = AggregateCall.of(LIST, new ArrayType(value.type()), value);
    return result(skipsNulls ? call.where(Conditions.isNotNull(value)) : call);
  }

  private static AggregateCall nth(Expr value, long position, boolean skipsNulls) {
    AggregateCall call = AggregateCall.of(NTH, value.type(), value, Literal.of(position));
    return skipsNulls ? call.where(Conditions.isNotNull(value)) : call;
  }

  /** The value of another row, which is the only one of its frame unless nulls are skipped. */
  private Expr neighbour(List<Expr> args, long distance) {
    boolean skips = ignoresNulls && distance != 0;
    Frame frame =
        !skips ? Frame.at(distance) : distance < 0 ? Frame.upTo(-1) : Frame.upTo(-1).reversed();
    Expr value = inFrame(nth(args.get(0), skips ? distance : 1, skips), frame);
    if (args.size() < 3) {
      return value;
    }
    Expr exists =
        skips
            ? Conditions.isNotNull(value)
            : Conditions.compare(inFrame(AggregateCall.COUNT_ALL, frame), ">", Literal.of(0));
    return Conditions.choose(exists, value, Scalars.cast(args.get(2), value.type()));
  }

  private Expr rank(Aggregation function) {
    return inFrame(AggregateCall.of(function, Types.BIGINT), Frame.RUNNING);
  }

  private Expr result(Aggregation function, LogicalType type, List<Expr> args) {
    return result(AggregateCall.of(function, type, args.toArray(Expr[]::new)));
  }

  private Expr result(AggregateCall plain) {
    AggregateCall call = plain.where(filter).withDistinct(distinct);
    call =
        call.dependsOnOrder() || call.function() == PERCENTILE || call.function() == PERCENTILE_DISC
            ? call.orderedBy(order)
            : call;
    return over == null ? groups.aggregate(call) : inFrame(call, over.frame);
  }

  private Expr inFrame(AggregateCall call, Frame frame) {
    if (over == null) {
      throw new ValidationException("A ranking or offset function needs OVER (ORDER BY ...)");
    }
    return groups.window(over.partition, over.order, new WindowCall(call, frame));
  }
}
