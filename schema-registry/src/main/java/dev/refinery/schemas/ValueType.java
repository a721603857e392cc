package dev.refinery.schemas;

import dev.refinery.model.PinnedType;
import java.util.Locale;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;

/** A kind with, for decimals, its precision and scale. Prints as a pin spells it. */
record ValueType(Kind kind, int precision, int scale) {
  private static final int MICROSECOND_DIGITS = 6;

  static ValueType of(Kind kind) {
    return new ValueType(kind, DecimalType.MAX_PRECISION, 0);
  }

  static ValueType of(PinnedType pinned) {
    return pinned instanceof PinnedType.Decimal decimal
        ? new ValueType(Kind.DECIMAL, decimal.precision(), decimal.scale())
        : of(Kind.valueOf(((PinnedType.Simple) pinned).name()));
  }

  static ValueType of(LogicalType type) {
    if (type instanceof DecimalType decimal) {
      return new ValueType(Kind.DECIMAL, decimal.getPrecision(), decimal.getScale());
    }
    return of(
        switch (type.getTypeRoot()) {
          case BOOLEAN -> Kind.BOOLEAN;
          case INTEGER -> Kind.INT;
          case BIGINT -> Kind.BIGINT;
          case DOUBLE -> Kind.DOUBLE;
          case VARCHAR -> Kind.STRING;
          case DATE -> Kind.DATE;
          case TIMESTAMP_WITHOUT_TIME_ZONE -> Kind.TIMESTAMP;
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Kind.INSTANT;
          case ROW -> Kind.STRUCT;
          default -> throw new IllegalArgumentException("No source's column has the type " + type);
        });
  }

  LogicalType scalarType() {
    return switch (kind) {
      case BOOLEAN -> new BooleanType();
      case INT -> new IntType();
      case BIGINT -> new BigIntType();
      case DECIMAL -> new DecimalType(precision, scale);
      case DOUBLE -> new DoubleType();
      case DATE -> new DateType();
      case TIMESTAMP -> new TimestampType(MICROSECOND_DIGITS);
      case INSTANT -> new LocalZonedTimestampType(MICROSECOND_DIGITS);
      case STRING, JSON -> new VarCharType(VarCharType.MAX_LENGTH);
      case STRUCT -> throw new IllegalStateException("A struct's type comes from its fields");
    };
  }

  @Override
  public String toString() {
    return kind == Kind.DECIMAL
        ? "decimal(" + precision + "," + scale + ")"
        : kind.name().toLowerCase(Locale.ROOT);
  }
}
