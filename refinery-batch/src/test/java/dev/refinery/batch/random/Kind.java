package dev.refinery.batch.random;

import dev.refinery.rows.RowValues;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** The types of generated values. Each has few, so that ties, partners and nulls are common. */
enum Kind {
  INT("0", "1", "2", "3", "-1"),
  DECIMAL("0.50", "1.00", "2.25", "-0.75"),
  /** Quarters, whose sums are exact in any order. */
  DOUBLE("0.25", "1.0", "-1.5", "0.0", "3.0"),
  TEXT("a", "b", "ab", "", "é", "B"),
  TIME(
      "2031-03-04T09:00",
      "2031-03-04T09:20",
      "2031-03-04T09:45",
      "2031-03-04T11:00",
      "2031-03-05T00:00",
      "1969-12-31T23:50"),
  /** A result that may be rounded differently, and so is only selected, or a list. */
  LAST;

  static final List<Kind> EXACT = List.of(INT, INT, INT, DECIMAL, DOUBLE, TEXT, TIME);
  static final List<Kind> NUMBERS = List.of(INT, INT, DECIMAL, DOUBLE);

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> values;

  Kind(String... values) {
    this.values = List.of(values);
  }

  /** One of Flink's internal values. */
  Object value(Random random) {
    String text = values.get(random.nextInt(values.size()));
    return switch (this) {
      case INT -> Integer.valueOf(text);
      case DECIMAL -> DecimalData.fromBigDecimal(new BigDecimal(text), 9, 2);
      case DOUBLE -> Double.valueOf(text);
      case TIME -> TimestampData.fromLocalDateTime(LocalDateTime.parse(text));
      default -> StringData.fromString(text);
    };
  }

  /** The same constant in both dialects. */
  String literal(@Nullable Object value) {
    if (value == null) {
      return "CAST(NULL AS %s)".formatted(type());
    }
    return switch (this) {
      case TEXT -> "CAST('%s' AS %s)".formatted(value, type());
      case TIME ->
          "TIMESTAMP '%s'".formatted(RowValues.toText(((TimestampData) value).toLocalDateTime()));
      case DOUBLE -> "CAST(%s AS DOUBLE)".formatted(value);
      default -> "(" + value + ")";
    };
  }

  String type() {
    return switch (this) {
      case DECIMAL -> "DECIMAL(9, 2)";
      case TEXT -> "STRING";
      case TIME -> "TIMESTAMP(6)";
      default -> name();
    };
  }
}
