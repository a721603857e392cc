package dev.refinery.schemas.values;

import dev.refinery.model.PinnedType;
import java.util.Locale;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * A kind with, for decimals, its precision and scale. Prints as a pin spells it.
 *
 * @param key for a map, the kind of its keys: text, int or bigint
 */
public record ValueType(Kind kind, int precision, int scale, Kind key) {
  private static final int MICROSECOND_DIGITS = 6;
  private static final int INT_DIGITS = 10;
  private static final int BIGINT_DIGITS = 19;

  public static ValueType of(Kind kind) {
    return new ValueType(kind, DecimalType.MAX_PRECISION, 0, Kind.STRING);
  }

  public static ValueType decimal(int precision, int scale) {
    return new ValueType(Kind.DECIMAL, precision, scale, Kind.STRING);
  }

  static ValueType map(Kind key) {
    boolean number = key == Kind.INT || key == Kind.BIGINT;
    return new ValueType(Kind.MAP, DecimalType.MAX_PRECISION, 0, number ? key : Kind.STRING);
  }

  /** For a type that is not an array. */
  public static ValueType of(PinnedType pinned) {
    if (pinned instanceof PinnedType.Decimal decimal) {
      return decimal(decimal.precision(), decimal.scale());
    }
    return of(pinned instanceof PinnedType.Simple simple ? Kind.valueOf(simple.name()) : Kind.MAP);
  }

  /** For a type that is not an array. */
  public static ValueType of(LogicalType type) {
    if (type instanceof DecimalType decimal) {
      return decimal(decimal.getPrecision(), decimal.getScale());
    } else if (type instanceof MapType map) {
      return map(of(map.getKeyType()).kind);
    }
    return of(
        switch (type.getTypeRoot()) {
          case BOOLEAN -> Kind.BOOLEAN;
          case TINYINT, SMALLINT, INTEGER -> Kind.INT;
          case BIGINT -> Kind.BIGINT;
          case FLOAT -> Kind.FLOAT;
          case DOUBLE -> Kind.DOUBLE;
          case CHAR, VARCHAR -> Kind.STRING;
          case BINARY, VARBINARY -> Kind.BYTES;
          case DATE -> Kind.DATE;
          case TIME_WITHOUT_TIME_ZONE -> Kind.TIME;
          case TIMESTAMP_WITHOUT_TIME_ZONE -> Kind.TIMESTAMP;
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Kind.INSTANT;
          case ROW -> Kind.STRUCT;
          default -> throw new IllegalArgumentException("No source's column has the type " + type);
        });
  }

  /** The type as it comes back from Iceberg, so that a table's columns compare equal. */
  public LogicalType scalarType() {
    return switch (kind) {
      case BOOLEAN -> new BooleanType();
      case INT -> new IntType();
      case BIGINT -> new BigIntType();
      case DECIMAL -> new DecimalType(precision, scale);
      case FLOAT -> new FloatType();
      case DOUBLE -> new DoubleType();
      case DATE -> new DateType();
      case TIME -> new TimeType();
      case TIMESTAMP -> new TimestampType(MICROSECOND_DIGITS);
      case INSTANT -> new LocalZonedTimestampType(MICROSECOND_DIGITS);
      case STRING, JSON -> new VarCharType(VarCharType.MAX_LENGTH);
      case BYTES -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
      case STRUCT, MAP -> throw new IllegalStateException("A " + this + " is not a scalar");
    };
  }

  /** The narrowest type to which both widen; null if they conflict. */
  public @Nullable ValueType join(ValueType other) {
    if (equals(other)) {
      return this;
    } else if (kind == Kind.MAP && other.kind == Kind.MAP) {
      return key == Kind.STRING || other.key == Kind.STRING ? null : map(Kind.BIGINT);
    } else if (!kind.isNumber() || !other.kind.isNumber()) {
      return null;
    }
    boolean floating = kind.isFloating() || other.kind.isFloating();
    if (kind != Kind.DECIMAL && other.kind != Kind.DECIMAL) {
      return of(floating ? Kind.DOUBLE : Kind.BIGINT);
    }
    int places = Math.max(scale, other.scale);
    int digits = Math.max(wholeDigits(), other.wholeDigits()) + places;
    return floating || digits > DecimalType.MAX_PRECISION ? null : decimal(digits, places);
  }

  /** Whether some declaration would widen a column of this type. */
  public boolean hasWider() {
    return kind == Kind.DECIMAL
        ? precision < DecimalType.MAX_PRECISION
        : kind.isNumber() && kind != Kind.DOUBLE;
  }

  private int wholeDigits() {
    return switch (kind) {
      case INT -> INT_DIGITS;
      case BIGINT -> BIGINT_DIGITS;
      default -> precision - scale;
    };
  }

  @Override
  public String toString() {
    return kind == Kind.DECIMAL
        ? "decimal(" + precision + "," + scale + ")"
        : kind.name().toLowerCase(Locale.ROOT);
  }
}
