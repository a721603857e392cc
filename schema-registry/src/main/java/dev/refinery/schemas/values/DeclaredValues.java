package dev.refinery.schemas.values;

import com.google.common.base.Utf8;
import java.time.LocalTime;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.Set;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/**
 * The values that only a declared type or a pin gives, from their spellings in a {@code Document}.
 */
final class DeclaredValues {
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");
  private static final int NANOS_PER_MILLI = 1_000_000;

  private DeclaredValues() {}

  /** A float in a double column is the float's exact value, as when a stored one widens. */
  static @Nullable Object floating(String text, boolean number, Kind written, Kind column) {
    if (!number && !NOT_FINITE.contains(text)) {
      return null;
    }
    double value =
        written == Kind.FLOAT ? (double) Float.parseFloat(text) : Double.parseDouble(text);
    if (number && !Double.isFinite(value)) {
      return null;
    }
    if (column == Kind.DOUBLE) {
      return value;
    }
    return written == Kind.FLOAT ? Float.valueOf((float) value) : null;
  }

  static byte @Nullable [] bytes(String base64) {
    try {
      return Base64.getDecoder().decode(base64);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  /** Bytes as the text that they spell in UTF-8. */
  static @Nullable StringData text(String base64) {
    byte[] bytes = bytes(base64);
    return bytes != null && Utf8.isWellFormed(bytes) ? StringData.fromBytes(bytes) : null;
  }

  /** Flink counts a time of day in milliseconds. */
  static @Nullable Integer time(String text) {
    try {
      long nanos = LocalTime.parse(text).toNanoOfDay();
      return nanos % NANOS_PER_MILLI == 0 ? (int) (nanos / NANOS_PER_MILLI) : null;
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}
