package dev.refinery.sql.algebra;

import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A constant, as one of Flink's internal values. */
public record Literal(@Nullable Object value, LogicalType type) implements Expr {
  public static final Literal TRUE = new Literal(true, Types.BOOLEAN);
  public static final Literal FALSE = new Literal(false, Types.BOOLEAN);
  public static final Literal UNKNOWN = new Literal(null, Types.BOOLEAN);

  public static Literal of(long value) {
    return new Literal(value, Types.BIGINT);
  }

  public static Literal of(String value) {
    return new Literal(StringData.fromString(value), Types.STRING);
  }

  public static Literal nullOf(LogicalType type) {
    return new Literal(null, Types.plain(type));
  }

  /** The number of a constant that is an integer. */
  public static OptionalLong integer(Expr expr) {
    return expr instanceof Literal literal
            && expr.type().is(LogicalTypeFamily.INTEGER_NUMERIC)
            && literal.value instanceof Number number
        ? OptionalLong.of(number.longValue())
        : OptionalLong.empty();
  }

  /** The text of a constant that is one. */
  public static Optional<String> text(Expr expr) {
    return expr instanceof Literal literal && literal.value instanceof StringData text
        ? Optional.of(text.toString())
        : Optional.empty();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Literal literal
        && type.equals(literal.type)
        && Objects.deepEquals(value, literal.value);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(new Object[] {value});
  }

  /** Flink's values are not serializable. */
  private Object writeReplace() {
    return new Stored(
        new RowFormat(RowType.of(Types.inRow(type))).pack(GenericRowData.of(value)).bytes(), type);
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Stored(byte[] row, LogicalType type) implements Serializable {
    private Object readResolve() {
      return new Literal(
          new RowFormat(RowType.of(Types.inRow(type))).unpack(new Packed(row)).getField(0), type);
    }
  }
}
