package dev.refinery.sql.engines;

import dev.refinery.sql.text.SqlWords;
import java.util.Locale;
import org.apache.flink.table.types.logical.LogicalType;

/** Another engine that reads the project's views, and how its SQL spells things. */
public enum Engine {
  SPARK,
  TRINO;

  /** Its name among an Iceberg view's representations. */
  public String dialect() {
    return name().toLowerCase(Locale.ROOT);
  }

  String pick(String spark, String trino) {
    return this == SPARK ? spark : trino;
  }

  String quote(String name) {
    return pick(SqlWords.quote(name), '"' + name.replace("\"", "\"\"") + '"');
  }

  /** Spark reads backslashes as escapes, and fills in <code>${name}</code> even between quotes. */
  String text(String value) {
    String spark = value.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{");
    return "'" + pick(spark, value.replace("'", "''")) + "'";
  }

  /** An expression of any type that fails the query which evaluates it. */
  String failure(String message) {
    return pick("raise_error(", "fail(") + text(message) + ")";
  }

  /** The value, except that the query fails where the engine would differ from Refinery. */
  String unless(String condition, String subject, String value) {
    return "CASE WHEN %s THEN %s ELSE %s END"
        .formatted(
            condition, failure("Only Refinery gives this column's value for " + subject), value);
  }

  String cast(String value, LogicalType type) {
    return "CAST(" + value + " AS " + name(type) + ")";
  }

  private String name(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DOUBLE, DATE -> type.getTypeRoot().name();
      case DECIMAL -> type.copy(true).asSummaryString();
      case FLOAT -> pick("FLOAT", "REAL");
      case CHAR, VARCHAR -> pick("STRING", "VARCHAR");
      case BINARY, VARBINARY -> pick("BINARY", "VARBINARY");
      case TIMESTAMP_WITHOUT_TIME_ZONE -> pick("TIMESTAMP_NTZ", "TIMESTAMP(6)");
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> pick("TIMESTAMP_LTZ", "TIMESTAMP(6) WITH TIME ZONE");
      default -> throw new Untranslatable("the type " + type.asSummaryString());
    };
  }
}
