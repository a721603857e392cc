package dev.refinery.schemas.decode.debezium;

import com.google.common.primitives.Ints;
import dev.refinery.schemas.decode.json.JsonTree.Digits;
import dev.refinery.schemas.decode.json.JsonTree.Members;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * A type of Kafka Connect or Debezium: its column, and how its values become those of a {@code
 * Document}. A value that is not what its type says stays as it is, and then does not fit.
 */
record ConnectType(LogicalType declared, UnaryOperator<Object> spelling) {
  static final ConnectType INFERRED = plain(new NullType());
  private static final ConnectType BIGINT = plain(new BigIntType());

  private static final Pattern UNSIGNED =
      Pattern.compile("(?i)(?:bigint|int8)\\b.*\\bunsigned\\b.*|serial");

  /** PostgreSQL's {@code numeric} without a precision, whose values each have their own scale. */
  static final ConnectType VARIABLE_DECIMAL =
      new ConnectType(new DecimalType(DecimalType.MAX_PRECISION, 18), ConnectType::variableDecimal);

  /** Printing a number takes quadratic time. These are nearly 1,000 digits, the reader's limit. */
  private static final int DECIMAL_BASE64_MAX = 540;

  private static final int SCALE_MAX = 1000;

  static ConnectType plain(LogicalType declared) {
    return new ConnectType(declared, UnaryOperator.identity());
  }

  /** Reads the {@code schema} that Connect's JSON converter puts beside a payload. */
  static ConnectType of(@Nullable Object schema) {
    if (!(schema instanceof Members type)) {
      return INFERRED;
    }
    Members parameters =
        type.get("parameters") instanceof Members given ? given : new Members(Map.of());
    ConnectType named = named(String.valueOf(type.get("name")), parameters::get);
    if (named != null) {
      return named;
    }
    return switch (String.valueOf(type.get("type"))) {
      case "boolean" -> plain(new BooleanType());
      case "int8", "int16", "int32" -> plain(new IntType());
      case "int64" -> bigint(parameters::get);
      case "float", "float32" -> plain(new FloatType());
      case "double", "float64" -> plain(new DoubleType());
      case "string" -> plain(VarCharType.STRING_TYPE);
      case "bytes" -> plain(new VarBinaryType(VarBinaryType.MAX_LENGTH));
      case "array" -> of(type.get("items")).array();
      case "map" -> map(of(type.get("keys")), of(type.get("values")));
      case "struct" -> type.get("fields") instanceof List<?> fields ? struct(fields) : INFERRED;
      default -> INFERRED;
    };
  }

  /** Null for a name that adds nothing to the type beneath it, such as a UUID's or an enum's. */
  static @Nullable ConnectType named(String name, Function<String, @Nullable Object> parameters) {
    return switch (name) {
      case "org.apache.kafka.connect.data.Decimal" ->
          decimal(
              Ints.tryParse(String.valueOf(parameters.apply("connect.decimal.precision"))),
              Ints.tryParse(String.valueOf(parameters.apply("scale"))));
      case "io.debezium.data.VariableScaleDecimal" -> VARIABLE_DECIMAL;
      default -> ConnectTimes.BY_NAME.get(name);
    };
  }

  /**
   * MySQL's connector wraps the upper half of an unsigned bigint into negative numbers. Only with
   * {@code column.propagate.source.type} does its schema tell.
   */
  static ConnectType bigint(Function<String, @Nullable Object> parameters) {
    String original = String.valueOf(parameters.apply("__debezium.source.column.type"));
    if (!UNSIGNED.matcher(original).matches()) {
      return BIGINT;
    }
    return new ConnectType(
        BIGINT.declared,
        value -> {
          Long wrapped = value instanceof Digits digits ? digits.toLong() : null;
          return wrapped == null ? value : new Digits(Long.toUnsignedString(wrapped));
        });
  }

  /** Null stays null: a column's default is for the database to apply, and it has. */
  @Nullable Object spell(@Nullable Object value) {
    return value == null ? null : spelling.apply(value);
  }

  ConnectType array() {
    return new ConnectType(
        declared instanceof NullType ? declared : new ArrayType(declared),
        value -> value instanceof List<?> list ? list.stream().map(this::spell).toList() : value);
  }

  /** Where keys are not text, Connect writes an array of pairs, which is kept as that. */
  private static ConnectType map(ConnectType keys, ConnectType values) {
    return keys.declared instanceof VarCharType && !(values.declared instanceof NullType)
        ? object(new MapType(keys.declared, values.declared), name -> values)
        : INFERRED;
  }

  private static ConnectType struct(List<?> fields) {
    Map<String, ConnectType> types = new LinkedHashMap<>();
    for (Object field : fields) {
      if (field instanceof Members schema
          && schema.get("field") instanceof String name
          && !name.isBlank()) {
        types.put(name, of(schema));
      }
    }
    List<RowType.RowField> declared = new ArrayList<>();
    types.forEach((name, type) -> declared.add(new RowType.RowField(name, type.declared)));
    return types.isEmpty()
        ? INFERRED
        : object(new RowType(declared), name -> types.getOrDefault(name, INFERRED));
  }

  private static ConnectType object(LogicalType declared, Function<String, ConnectType> types) {
    return new ConnectType(
        declared,
        value -> {
          if (!(value instanceof Members members)) {
            return value;
          }
          Map<String, @Nullable Object> spelled = new LinkedHashMap<>();
          members
              .byName()
              .forEach((name, part) -> spelled.put(name, types.apply(name).spell(part)));
          return new Members(spelled);
        });
  }

  private static @Nullable ConnectType decimal(
      @Nullable Integer precision, @Nullable Integer scale) {
    if (scale == null || scale < -SCALE_MAX || scale > SCALE_MAX) {
      return null;
    }
    // PostgreSQL and Oracle allow a scale below zero or above the precision; Iceberg does not.
    long digits =
        Math.max(
            scale,
            precision == null ? DecimalType.MAX_PRECISION : (long) precision - Math.min(scale, 0));
    boolean fits = digits >= 1 && digits <= DecimalType.MAX_PRECISION;
    return new ConnectType(
        fits ? new DecimalType((int) digits, Math.max(scale, 0)) : VarCharType.STRING_TYPE,
        value -> {
          Digits number = value instanceof String text ? fromBase64(text, scale) : null;
          return number == null ? value : fits ? number : number.text();
        });
  }

  private static Object variableDecimal(Object value) {
    if (value instanceof Members parts
        && parts.names().size() == 2
        && parts.get("value") instanceof String text
        && parts.get("scale") instanceof Digits places) {
      Integer scale = Ints.tryParse(places.text());
      if (scale != null && scale >= -SCALE_MAX && scale <= SCALE_MAX) {
        return Objects.requireNonNullElse(fromBase64(text, scale), value);
      }
    }
    return value;
  }

  /** Connect's decimal: the number without its point, in two's complement. Null if it is not. */
  static @Nullable Digits fromBase64(String text, int scale) {
    if (text.isEmpty() || text.length() % 4 != 0 || text.length() > DECIMAL_BASE64_MAX) {
      return null;
    }
    try {
      return new Digits(
          new BigDecimal(new BigInteger(Base64.getDecoder().decode(text)), scale).toPlainString());
    } catch (IllegalArgumentException e) {
      return null;
    }
  }
}
