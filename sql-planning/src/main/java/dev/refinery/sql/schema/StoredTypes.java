package dev.refinery.sql.schema;

import dev.refinery.sql.text.Inexact;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/** The type in which a table keeps a result of SQL: the nearest one that Iceberg has. */
public final class StoredTypes {
  private static final int MICROSECONDS = 6;

  private StoredTypes() {}

  public static RowType of(RowType columns) {
    return new RowType(
        false,
        columns.getFields().stream()
            .map(
                field ->
                    new RowType.RowField(field.getName(), of(field.getName(), field.getType())))
            .toList());
  }

  private static LogicalType of(String column, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN, BIGINT, FLOAT, DOUBLE, DECIMAL, DATE, TIME_WITHOUT_TIME_ZONE -> type.copy(true);
      case TINYINT, SMALLINT, INTEGER -> new IntType();
      case CHAR, VARCHAR -> VarCharType.STRING_TYPE;
      case BINARY, VARBINARY -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> {
        requireMicroseconds(column, ((TimestampType) type).getPrecision());
        yield new TimestampType(MICROSECONDS);
      }
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
        requireMicroseconds(column, ((LocalZonedTimestampType) type).getPrecision());
        yield new LocalZonedTimestampType(MICROSECONDS);
      }
      case ARRAY -> new ArrayType(of(column, ((ArrayType) type).getElementType()));
      case MAP ->
          new MapType(
              of(column, ((MapType) type).getKeyType()).copy(false),
              of(column, ((MapType) type).getValueType()));
      case ROW -> of((RowType) type).copy(true);
      case NULL ->
          throw new Inexact(
              "its column %s is a NULL without a type. Give it one, as in CAST(NULL AS STRING)."
                  .formatted(column),
              "NULL");
      default ->
          throw new Inexact(
              "its column %s has the type %s, which Iceberg cannot hold. CAST it to another."
                  .formatted(column, type.asSummaryString()),
              column);
    };
  }

  private static void requireMicroseconds(String column, int precision) {
    if (precision > MICROSECONDS) {
      throw new Inexact(
          "its column %s is finer than the microseconds that Iceberg holds. CAST it to precision 6."
              .formatted(column),
          column);
    }
  }
}
