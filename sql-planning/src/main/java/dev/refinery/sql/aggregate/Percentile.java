package dev.refinery.sql.aggregate;

import static java.util.Objects.requireNonNull;

import dev.refinery.rows.sorted.PageStore;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Eval;
import dev.refinery.sql.scalar.Evaluator;
import dev.refinery.sql.scalar.Nested;
import dev.refinery.sql.scalar.Numbers;
import dev.refinery.sql.scalar.RowFailure;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The value below which a fraction of the values lie, or an array of them for several fractions.
 */
final class Percentile extends SortedValues {
  private final Eval fractions;
  private final Eval frequency;
  private final boolean interpolates;

  private Percentile(
      Layout layout,
      @Nullable PageStore pages,
      Eval fractions,
      Eval frequency,
      boolean interpolates) {
    super(layout, pages);
    this.fractions = fractions;
    this.frequency = frequency;
    this.interpolates = interpolates;
  }

  static Function<@Nullable PageStore, Accumulator> factory(
      AggregateCall call, List<Column> input, Evaluator evaluator) {
    List<SortField> order =
        call.order().isEmpty() ? List.of(SortField.ascending(call.arg(0))) : call.order();
    Layout layout = new Layout(order, call.args().subList(0, 1), input, evaluator);
    Eval fractions = evaluator.compile(call.arg(1), List.of());
    Eval frequency = evaluator.compile(call.args().size() > 2 ? call.arg(2) : Literal.of(1), input);
    return pages ->
        new Percentile(
            layout, pages, fractions, frequency, call.function() == Aggregation.Own.PERCENTILE);
  }

  @Override
  public void add(RowData row, long copies) {
    if (hasValue(row) && frequency.of(row) instanceof Number times && times.longValue() > 0) {
      super.add(row, Math.multiplyExact(copies, times.longValue()));
    }
  }

  @Override
  public @Nullable Object result() {
    Object wanted = entries.isEmpty() ? null : fractions.of(new GenericRowData(0));
    if (wanted instanceof ArrayData several) {
      return new GenericArrayData(
          Nested.elements(Types.DOUBLE, several).stream().map(this::at).toArray());
    }
    return at(wanted);
  }

  private @Nullable Object at(@Nullable Object wanted) {
    if (wanted == null) {
      return null;
    }
    BigDecimal fraction = Numbers.exact(wanted);
    if (fraction.signum() < 0 || fraction.compareTo(BigDecimal.ONE) > 0) {
      throw new RowFailure("A percentile's fraction lies between 0 and 1, unlike " + fraction);
    } else if (!interpolates) {
      return valueAt(
          Math.max(
                  1,
                  fraction
                      .multiply(BigDecimal.valueOf(entries.size()))
                      .setScale(0, RoundingMode.CEILING)
                      .longValue())
              - 1);
    }
    BigDecimal position = fraction.multiply(BigDecimal.valueOf(entries.size() - 1));
    double share = position.remainder(BigDecimal.ONE).doubleValue();
    double below = numberAt(position.longValue());
    double above = share == 0 ? below : numberAt(position.longValue() + 1);
    return below == above ? below : below * (1 - share) + above * share;
  }

  private double numberAt(long position) {
    return Numbers.toDouble(requireNonNull(valueAt(position)));
  }
}
