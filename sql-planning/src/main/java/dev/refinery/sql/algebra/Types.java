package dev.refinery.sql.algebra;

import java.util.Collection;
import java.util.List;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The types of expressions. */
public final class Types {
  public static final LogicalType BOOLEAN = new BooleanType();
  public static final LogicalType INT = new IntType();
  public static final LogicalType BIGINT = new BigIntType();
  public static final LogicalType DOUBLE = new DoubleType();
  public static final LogicalType STRING = VarCharType.STRING_TYPE;
  public static final LogicalType BYTES = new VarBinaryType(VarBinaryType.MAX_LENGTH);
  public static final LogicalType DATE = new DateType();

  /** Where a decimal has too few digits for a result, it keeps this many places first. */
  public static final int WIDE_SCALE = 18;

  private Types() {}

  /** Without all that makes no difference to a value: lengths, NOT NULL, and a struct's class. */
  public static LogicalType plain(LogicalType type) {
    List<LogicalType> parts = type.getChildren();
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> STRING;
      case BINARY, VARBINARY -> BYTES;
      case TIME_WITHOUT_TIME_ZONE -> new TimeType();
      case ARRAY -> new ArrayType(plain(parts.get(0)));
      case MAP -> new MapType(plain(parts.get(0)), plain(parts.get(1)));
      case MULTISET -> new MapType(plain(parts.get(0)), INT);
      case ROW, STRUCTURED_TYPE ->
          RowType.of(
              parts.stream().map(Types::plain).toArray(LogicalType[]::new),
              LogicalTypeChecks.getFieldNames(type).toArray(String[]::new));
      default -> type.isNullable() ? type : type.copy(true);
    };
  }

  /** The type of rows of these values, with fields named by position. */
  public static RowType row(Collection<? extends Expr> values) {
    return RowType.of(
        values.stream().map(value -> inRow(value.type())).toArray(LogicalType[]::new));
  }

  /** No row can hold the type of a bare NULL, whose value any other type holds. */
  public static LogicalType inRow(LogicalType type) {
    return type instanceof NullType ? BOOLEAN : type;
  }

  /** For a number with this many digits before and after its point, or as near as can be. */
  public static DecimalType decimal(int whole, int scale) {
    int places = Math.min(scale, Math.max(DecimalType.MAX_PRECISION - whole, WIDE_SCALE));
    return new DecimalType(
        Math.max(1, Math.min(DecimalType.MAX_PRECISION, whole + places)), places);
  }

  public static int scale(LogicalType exact) {
    return LogicalTypeChecks.getScale(exact);
  }

  /** The digits before an exact number's point. */
  public static int whole(LogicalType exact) {
    return LogicalTypeChecks.getPrecision(exact) - scale(exact);
  }

  public static boolean isFloating(LogicalType type) {
    return type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
  }

  public static boolean isInteger(LogicalType type) {
    return type.is(LogicalTypeFamily.INTEGER_NUMERIC);
  }

  public static boolean isText(LogicalType type) {
    return type.is(LogicalTypeFamily.CHARACTER_STRING);
  }

  /** Whether equal values of it can differ in their packed bytes. */
  public static boolean hasSpellings(LogicalType type) {
    return isFloating(type)
        || type instanceof MapType
        || type.getChildren().stream().anyMatch(Types::hasSpellings);
  }
}
