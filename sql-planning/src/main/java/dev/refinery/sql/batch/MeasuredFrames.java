package dev.refinery.sql.batch;

import com.google.common.collect.Maps;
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
import dev.refinery.sql.scalar.Numbers;
import dev.refinery.sql.scalar.Scalars;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Rewrites the frames that measure a value, which Flink gets wrong where that is null, is no finite
 * number, or is so large that a difference wraps. It measures a wider value, in which the odd ones
 * lie far from all others; and for those, a second call takes the frame of their peers.
 */
final class MeasuredFrames {
  private MeasuredFrames() {}

  /** The same rows, of windows whose frames all measure or all do not. */
  static Relation apply(Relation.Window window, Column.Ids ids) {
    Map<Column, WindowCall> measured =
        Maps.filterValues(window.calls(), each -> each.frame().measuresValues());
    if (measured.isEmpty()) {
      return window;
    }
    SortField field = window.order().get(0);
    Expr value = field.value();
    boolean floating = Types.isFloating(value.type());
    Expr odd =
        floating
            ? Conditions.not(Call.of("IS TRUE", Types.BOOLEAN, isFinite(value)))
            : Conditions.isNull(value);
    Map<Column, WindowCall> plain =
        new LinkedHashMap<>(
            Maps.filterKeys(window.calls(), column -> !measured.containsKey(column)));
    Map<Column, WindowCall> wide = new LinkedHashMap<>();
    Map<Column, Expr> results = new LinkedHashMap<>();
    measured.forEach(
        (column, each) -> {
          Column ofPeers = ids.of(column);
          Column ofRange = ids.of(column);
          plain.put(
              ofPeers,
              new WindowCall(
                  each.call(),
                  new Frame(
                      false,
                      each.frame().start() == null ? null : BigDecimal.ZERO,
                      BigDecimal.ZERO)));
          wide.put(ofRange, each);
          results.put(column, Conditions.choose(odd, ofPeers, ofRange));
        });
    Expr measure = floating ? ofDouble(field) : ofExact(field, measured.values());
    Column column = ids.of(measure);
    Relation rows = window.with(window.input().extend(Map.of(column, measure)), plain);
    return new Relation.Window(rows, window.partition(), List.of(field.with(column)), wide)
        .extend(results)
        .select(window.columns());
  }

  private static Expr isFinite(Expr value) {
    return Conditions.and(
        Conditions.compare(value, ">=", number(-Double.MAX_VALUE)),
        Conditions.compare(value, "<=", number(Double.MAX_VALUE)));
  }

  private static Expr ofDouble(SortField field) {
    Expr value = field.value();
    return Call.of(
        "CASE",
        Types.DOUBLE,
        Conditions.isNull(value),
        number(sideOfNulls(field) * Double.MAX_VALUE),
        isFinite(value),
        value,
        Conditions.compare(value, "<", number(0)),
        number(-Double.MAX_VALUE / 2),
        number(Double.MAX_VALUE / 2));
  }

  private static Expr ofExact(SortField field, Collection<WindowCall> calls) {
    LogicalType own = field.value().type();
    int reach =
        calls.stream()
            .flatMap(each -> Stream.of(each.frame().start(), each.frame().end()))
            .filter(Objects::nonNull)
            .mapToInt(distance -> distance.precision() - distance.scale())
            .max()
            .orElse(0);
    DecimalType type = Types.decimal(Math.max(Types.whole(own), reach) + 1, Types.scale(own));
    BigDecimal far =
        BigDecimal.valueOf(4L * sideOfNulls(field)).movePointRight(Types.whole(type) - 1);
    return Call.of(
        "COALESCE",
        type,
        Scalars.cast(field.value(), type),
        new Literal(Numbers.fit(far, type), type));
  }

  private static int sideOfNulls(SortField field) {
    return field.nullsFirst() == field.descending() ? 1 : -1;
  }

  private static Literal number(double value) {
    return new Literal(value, Types.DOUBLE);
  }
}
