package dev.refinery.sql.functions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.refinery.rows.RowValues;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.ConstantArgumentCount;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.jspecify.annotations.Nullable;

/**
 * {@code SURROGATE_KEY(a, b, ...)}: the first 128 bits of a SHA-256, in hex. Users store these
 * keys, so what is hashed must never change: for each argument, a letter for its kind, the length
 * of its text in UTF-8, a colon, and that text.
 */
public final class SurrogateKey extends ScalarFunction {
  public static final String NAME = "SURROGATE_KEY";
  private static final long serialVersionUID = 1L;
  private static final int KEY_BYTES = 16;

  public String eval(@Nullable Object... values) {
    Hasher hasher = Hashing.sha256().newHasher();
    for (Object value : values) {
      byte[] text = text(value).getBytes(UTF_8);
      hasher.putString(kind(value) + text.length + ":", UTF_8).putBytes(text);
    }
    return HexFormat.of().formatHex(hasher.hash().asBytes(), 0, KEY_BYTES);
  }

  private static String kind(@Nullable Object value) {
    if (value == null) {
      return "z";
    } else if (value instanceof Number) {
      return "n";
    } else if (value instanceof String) {
      return "s";
    } else if (value instanceof byte[]) {
      return "x";
    }
    return value instanceof Boolean ? "b" : "t";
  }

  private static String text(@Nullable Object value) {
    if (value instanceof Number) {
      return RowValues.toText(byValue(value));
    }
    return value instanceof byte[] bytes
        ? HexFormat.of().formatHex(bytes)
        : Objects.toString(value, "");
  }

  /** Makes equal numbers of any types the same, and leaves other values as they are. */
  public static Object byValue(Object value) {
    return value instanceof Number number && Double.isFinite(number.doubleValue())
        ? decimal(number).stripTrailingZeros()
        : value;
  }

  /**
   * The value of a finite number. Java's own text for a double differs between its versions;
   * Jackson's is always the shortest.
   */
  private static BigDecimal decimal(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    if (!(number instanceof Double || number instanceof Float)) {
      return BigDecimal.valueOf(number.longValue());
    }
    double value = number.doubleValue();
    if (value == Math.rint(value) && Math.abs(value) <= 0x1p63) {
      return new BigDecimal(value);
    }
    return new BigDecimal(
        number instanceof Float single
            ? NumberOutput.toString(single.floatValue(), true)
            : NumberOutput.toString(value, true));
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(InputTypeStrategies.wildcardWithCount(ConstantArgumentCount.from(1)))
        .outputTypeStrategy(
            call -> {
              if (call.getArgumentDataTypes().stream()
                  .anyMatch(type -> !type.getChildren().isEmpty())) {
                throw call.newValidationError(
                    "%s takes no array, map or row: list its parts.", NAME);
              }
              return Optional.of(DataTypes.STRING().notNull());
            })
        .build();
  }
}
