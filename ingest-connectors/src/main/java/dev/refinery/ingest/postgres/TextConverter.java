package dev.refinery.ingest.postgres;

import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.UnchangedToastedReplicationMessageColumn;
import io.debezium.data.SpecialValueDecimal;
import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Has Debezium hand over every value as text. Its own converters leave out the types that they do
 * not know, and turn values such as NaN into null or stop at them.
 */
public final class TextConverter implements CustomConverter<SchemaBuilder, RelationalColumn> {
  /** A large value that an update left alone. No text in PostgreSQL has this character. */
  static final String UNCHANGED = "\0";

  private static final Map<Object, String> SPECIAL =
      Map.ofEntries(
          Map.entry(true, "t"),
          Map.entry(false, "f"),
          Map.entry(PostgresValueConverter.POSITIVE_INFINITY_LOCAL_DATE, "infinity"),
          Map.entry(PostgresValueConverter.POSITIVE_INFINITY_INSTANT, "infinity"),
          Map.entry(PostgresValueConverter.POSITIVE_INFINITY_OFFSET_DATE_TIME, "infinity"),
          Map.entry(PostgresValueConverter.NEGATIVE_INFINITY_LOCAL_DATE, "-infinity"),
          Map.entry(PostgresValueConverter.NEGATIVE_INFINITY_INSTANT, "-infinity"),
          Map.entry(PostgresValueConverter.NEGATIVE_INFINITY_OFFSET_DATE_TIME, "-infinity"));

  @Override
  public void configure(Properties settings) {}

  @Override
  public void converterFor(RelationalColumn column, ConverterRegistration<SchemaBuilder> registry) {
    registry.register(SchemaBuilder.string().optional(), TextConverter::text);
  }

  private static @Nullable String text(@Nullable Object value) {
    if (value == null || value instanceof String) {
      return (String) value;
    } else if (UnchangedToastedReplicationMessageColumn.isUnchangedToastedValue(value)) {
      return UNCHANGED;
    } else if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof SpecialValueDecimal decimal) {
      return decimal
          .getDecimalValue()
          .map(BigDecimal::toPlainString)
          .orElseGet(() -> Double.toString(decimal.toDouble()));
    } else if (SPECIAL.containsKey(value)) {
      return SPECIAL.get(value);
    } else if (value instanceof Instant withoutZone) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(withoutZone.atOffset(ZoneOffset.UTC));
    }
    return value.toString();
  }
}
