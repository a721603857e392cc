package dev.refinery.sql.batch;

import com.google.common.collect.Maps;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Equality;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Selection;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.algebra.WindowCall;
import dev.refinery.sql.scalar.Scalars;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/**
 * Rewrites a plan into the parts of Flink's batch operators that give right values. Those compare
 * NaN wrongly and maps not at all, so such keys go as bytes; and their sums wrap, so those are
 * wider.
 */
public final class BatchRewrites {
  /** A sum of these has room for ten billion rows. */
  private static final int SUMMED_DIGITS_MAX = 28;

  private final Column.Ids ids;
  private final LocalDate today;

  public BatchRewrites(Column.Ids ids, LocalDate today) {
    this.ids = ids;
    this.today = today;
  }

  /** Whether Flink's own function runs a call of a rewritten aggregate. */
  public static boolean isFlinks(AggregateCall call) {
    if (!call.args().stream().allMatch(arg -> arg instanceof Column && isPlain(arg.type()))
        || !(call.function() instanceof Aggregation.Own own)) {
      return false;
    }
    return switch (own) {
      case COUNT -> call.args().size() < 2;
      case MIN, MAX ->
          !call.type().is(LogicalTypeFamily.BINARY_STRING) && !Types.isText(call.type());
      case SUM ->
          call.arg(0).type() instanceof DecimalType decimal
              && decimal.getPrecision() <= SUMMED_DIGITS_MAX;
      default -> false;
    };
  }

  private static boolean isPlain(LogicalType type) {
    return type.getChildren().isEmpty()
        && !Types.isFloating(type)
        && !type.is(LogicalTypeFamily.INTERVAL);
  }

  /** The order becomes one column, with ties by the selected ones. */
  public Selection apply(Selection plan) {
    Relation rows = apply(plan.rows());
    if (plan.fetch() == 0) {
      return new Selection(rows.where(Literal.FALSE), plan.columns(), List.of(), 0, Selection.ALL);
    } else if (plan.order().isEmpty()) {
      return new Selection(rows, plan.columns(), List.of(), plan.offset(), plan.fetch());
    }
    Column key = ids.next(Types.STRING);
    List<SortField> order =
        Stream.concat(plan.order().stream(), plan.columns().stream().map(SortField::ascending))
            .toList();
    return new Selection(
        rows.extend(Map.of(key, Scalars.sortKey(order))),
        plan.columns(),
        List.of(SortField.ascending(key)),
        plan.offset(),
        plan.fetch());
  }

  private Relation apply(Relation relation) {
    Relation node = relation.mapInputs(this::apply);
    if (node instanceof Relation.Today date) {
      return new Relation.Project(
          Relation.Values.ONE_ROW,
          Map.of(date.date(), new Literal((int) today.toEpochDay(), Types.DATE)));
    } else if (node instanceof Relation.Values values) {
      return values(values);
    } else if (node instanceof Relation.Join join) {
      return join(join);
    } else if (node instanceof Relation.Aggregate aggregate) {
      return aggregate(aggregate);
    }
    return node instanceof Relation.Window window
        ? windows(MeasuredFrames.apply(window, ids), window.input())
        : node;
  }

  /** Of all that stands on an input that has been rewritten. */
  @SuppressWarnings("ReferenceEquality")
  private Relation windows(Relation relation, Relation input) {
    if (relation == input) {
      return input;
    }
    Relation node = relation.mapInputs(below -> windows(below, input));
    return node instanceof Relation.Window window ? window(window) : node;
  }

  private Relation values(Relation.Values values) {
    if (values.equals(Relation.Values.ONE_ROW)) {
      return values;
    }
    // A row has a last field besides, as Flink has no struct without fields.
    List<Column> columns = values.columns();
    Column row =
        ids.next(
            RowType.of(
                Stream.concat(columns.stream().map(Column::type), Stream.of(Types.BOOLEAN))
                    .toArray(LogicalType[]::new)));
    Object[] rows =
        values.rows().stream()
            .map(
                each ->
                    GenericRowData.of(
                        Stream.concat(each.stream(), Stream.of(Literal.TRUE))
                            .map(Literal::value)
                            .toArray()))
            .toArray();
    Relation all =
        new Relation.Unnest(
            Relation.Values.ONE_ROW,
            new Literal(new GenericArrayData(rows), new ArrayType(row.type())),
            row,
            ids.next(Types.INT),
            false);
    return new Relation.Project(
        all, Maps.toMap(columns, column -> Scalars.field(row, columns.indexOf(column))));
  }

  /** {@code added} gets the key's bytes if Flink cannot compare it. */
  private Column key(Expr value, Map<Column, Expr> added) {
    return isPlain(value.type())
        ? (Column) value
        : add(Call.of("PACKED", Types.BYTES, value), added);
  }

  private Column add(Expr value, Map<Column, Expr> added) {
    Column column = ids.next(value.type());
    added.put(column, value);
    return column;
  }

  private Relation join(Relation.Join join) {
    Map<Column, Expr> left = new LinkedHashMap<>();
    Map<Column, Expr> right = new LinkedHashMap<>();
    Map<Expr, Expr> keys = new HashMap<>();
    for (Equality each : Equality.keysOf(join)) {
      keys.put(
          each.conjunct(),
          Conditions.compare(
              key(each.left(), left), ((Call) each.conjunct()).name(), key(each.right(), right)));
    }
    return new Relation.Join(
            join.type(),
            join.left().extend(left),
            join.right().extend(right),
            join.condition().replace(keys))
        .select(join.columns());
  }

  private Relation aggregate(Relation.Aggregate aggregate) {
    Map<Column, Expr> before = new LinkedHashMap<>();
    Map<Column, Expr> after = new LinkedHashMap<>();
    Map<Column, Expr> keys = new LinkedHashMap<>();
    aggregate
        .keys()
        .forEach(
            (column, value) -> {
              // Flink groups by a set of columns, so each key has its own.
              Column key =
                  add(
                      isPlain(value.type()) ? value : Call.of("PACKED", Types.BYTES, value),
                      before);
              Column grouped = add(key, keys);
              after.put(
                  column,
                  isPlain(value.type()) ? grouped : Call.of("UNPACKED", column.type(), grouped));
            });
    Map<Column, AggregateCall> calls = new LinkedHashMap<>();
    aggregate
        .calls()
        .forEach(
            (column, call) -> {
              AggregateCall wide = call;
              if (call.function() == Aggregation.Own.SUM && Types.isInteger(call.type())) {
                Column arg =
                    add(
                        Scalars.cast(
                            call.arg(0), Types.decimal(Types.whole(call.arg(0).type()), 0)),
                        before);
                wide =
                    new AggregateCall(
                        call.function(),
                        List.of(arg),
                        call.distinct(),
                        call.filter(),
                        List.of(),
                        Types.decimal(DecimalType.MAX_PRECISION, 0));
              }
              Column result = ids.next(wide.type());
              calls.put(result, wide);
              after.put(column, Scalars.cast(result, column.type()));
            });
    return new Relation.Project(
        new Relation.Aggregate(aggregate.input().extend(before), keys, calls), after);
  }

  /** One window for each order that its calls need, with that order in one column. */
  private Relation window(Relation.Window window) {
    Map<Column, Expr> added = new LinkedHashMap<>();
    List<Expr> partition =
        window.partition().stream().<Expr>map(value -> key(value, added)).toList();
    Map<Expr, SortField> orders = new HashMap<>();
    Map<SortField, Map<Column, WindowCall>> byOrder = new LinkedHashMap<>();
    window
        .calls()
        .forEach(
            (column, each) -> {
              boolean byPeers =
                  !each.frame().rows()
                      || (each.call().isRank()
                          && each.call().function() != Aggregation.Own.ROW_NUMBER);
              SortField order =
                  each.frame().measuresValues()
                      ? window.order().get(0)
                      : orders.computeIfAbsent(
                          Scalars.sortKey(byPeers ? window.order() : window.totalOrder()),
                          key -> SortField.ascending(add(key, added)));
              byOrder.computeIfAbsent(order, unused -> new LinkedHashMap<>()).put(column, each);
            });
    Relation rows = window.input().extend(added);
    for (Map.Entry<SortField, Map<Column, WindowCall>> each : byOrder.entrySet()) {
      rows = new Relation.Window(rows, partition, List.of(each.getKey()), each.getValue());
    }
    return rows.select(window.columns());
  }
}
