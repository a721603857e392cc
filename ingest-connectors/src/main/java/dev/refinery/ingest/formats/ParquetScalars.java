package dev.refinery.ingest.formats;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.List;
import java.util.UUID;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Parquet's primitive types, by what their annotations say that they mean. */
final class ParquetScalars {

  private static final int UNSIGNED_LONG_DIGITS = 20;
  private static final List<String> INTERVAL_PARTS = List.of("months", "days", "milliseconds");

  private interface Spelling {
    String of(Group group, int field, int index);
  }

  private ParquetScalars() {}

  static ParquetColumn of(PrimitiveType type) {
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      Spelling digits =
          (group, field, index) ->
              new BigDecimal(unscaled(type, group, field, index), decimal.getScale())
                  .toPlainString();
      return decimal.getPrecision() > DecimalType.MAX_PRECISION
          ? text(VarCharType.STRING_TYPE, digits)
          : number(new DecimalType(decimal.getPrecision(), decimal.getScale()), digits);
    } else if (meaning instanceof DateLogicalTypeAnnotation) {
      return text(
          new DateType(),
          (group, field, index) -> LocalDate.ofEpochDay(group.getInteger(field, index)).toString());
    } else if (meaning instanceof TimeLogicalTypeAnnotation time) {
      return text(
          new TimeType(),
          (group, field, index) ->
              timeOfDay(sinceZero(integer(type, group, field, index), time.getUnit())));
    } else if (meaning instanceof TimestampLogicalTypeAnnotation timestamp) {
      boolean instant = timestamp.isAdjustedToUTC();
      return text(
          instant ? new LocalZonedTimestampType() : new TimestampType(),
          (group, field, index) ->
              timestamp(
                      LocalDate.EPOCH, sinceZero(group.getLong(field, index), timestamp.getUnit()))
                  + (instant ? "Z" : ""));
    } else if (isUnsigned(type)
        && ((IntLogicalTypeAnnotation) meaning).getBitWidth() >= Integer.SIZE) {
      return type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT32
          ? number(
              new BigIntType(),
              (group, field, index) -> Integer.toUnsignedString(group.getInteger(field, index)))
          : number(
              new DecimalType(UNSIGNED_LONG_DIGITS, 0),
              (group, field, index) -> Long.toUnsignedString(group.getLong(field, index)));
    } else if (meaning instanceof UnknownLogicalTypeAnnotation) {
      return new ParquetColumn(new NullType(), plain(type).writer());
    }
    return plain(type);
  }

  static boolean isUnsigned(PrimitiveType type) {
    return type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer
        && !integer.isSigned();
  }

  private static ParquetColumn plain(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN ->
          new ParquetColumn(
              new BooleanType(),
              (group, field, index, json) -> json.writeBoolean(group.getBoolean(field, index)));
      case INT32 ->
          new ParquetColumn(
              new IntType(),
              (group, field, index, json) -> json.writeNumber(group.getInteger(field, index)));
      case INT64 ->
          new ParquetColumn(
              new BigIntType(),
              (group, field, index, json) -> json.writeNumber(group.getLong(field, index)));
      case FLOAT ->
          new ParquetColumn(
              new FloatType(),
              (group, field, index, json) -> json.writeNumber(group.getFloat(field, index)));
      case DOUBLE ->
          new ParquetColumn(
              new DoubleType(),
              (group, field, index, json) -> json.writeNumber(group.getDouble(field, index)));
      case INT96 ->
          text(
              new TimestampType(),
              (group, field, index) -> int96(littleEndian(group.getInt96(field, index))));
      case BINARY, FIXED_LEN_BYTE_ARRAY -> binary(type.getLogicalTypeAnnotation());
    };
  }

  private static ParquetColumn binary(@Nullable LogicalTypeAnnotation meaning) {
    if (meaning instanceof StringLogicalTypeAnnotation
        || meaning instanceof EnumLogicalTypeAnnotation
        || meaning instanceof JsonLogicalTypeAnnotation) {
      // Unchecked, so that text that is not UTF-8 is a bad record and keeps its bytes.
      return new ParquetColumn(
          VarCharType.STRING_TYPE,
          (group, field, index, json) -> {
            byte[] bytes = group.getBinary(field, index).getBytes();
            json.writeUTF8String(bytes, 0, bytes.length);
          });
    } else if (meaning instanceof UUIDLogicalTypeAnnotation) {
      return text(
          VarCharType.STRING_TYPE,
          (group, field, index) -> {
            ByteBuffer bytes = ByteBuffer.wrap(group.getBinary(field, index).getBytes());
            return new UUID(bytes.getLong(), bytes.getLong()).toString();
          });
    } else if (meaning instanceof Float16LogicalTypeAnnotation) {
      return new ParquetColumn(
          new FloatType(),
          (group, field, index, json) ->
              json.writeNumber(half(littleEndian(group.getBinary(field, index)).getShort())));
    } else if (meaning instanceof IntervalLogicalTypeAnnotation) {
      return interval();
    }
    return new ParquetColumn(
        new VarBinaryType(),
        (group, field, index, json) -> json.writeBinary(group.getBinary(field, index).getBytes()));
  }

  private static ParquetColumn interval() {
    return new ParquetColumn(
        new RowType(
            INTERVAL_PARTS.stream()
                .map(name -> new RowType.RowField(name, new BigIntType()))
                .toList()),
        (group, field, index, json) -> {
          ByteBuffer parts = littleEndian(group.getBinary(field, index));
          json.writeStartObject();
          for (String name : INTERVAL_PARTS) {
            json.writeNumberField(name, Integer.toUnsignedLong(parts.getInt()));
          }
          json.writeEndObject();
        });
  }

  private static ParquetColumn text(LogicalType type, Spelling spelling) {
    return new ParquetColumn(
        type, (group, field, index, json) -> json.writeString(spelling.of(group, field, index)));
  }

  private static ParquetColumn number(LogicalType type, Spelling spelling) {
    return new ParquetColumn(
        type, (group, field, index, json) -> json.writeNumber(spelling.of(group, field, index)));
  }

  private static long integer(PrimitiveType type, Group group, int field, int index) {
    return type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT32
        ? group.getInteger(field, index)
        : group.getLong(field, index);
  }

  private static BigInteger unscaled(PrimitiveType type, Group group, int field, int index) {
    return switch (type.getPrimitiveTypeName()) {
      case INT32, INT64 -> BigInteger.valueOf(integer(type, group, field, index));
      default -> new BigInteger(group.getBinary(field, index).getBytes());
    };
  }

  private static Duration sinceZero(long count, LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> Duration.ofMillis(count);
      case MICROS -> Duration.of(count, ChronoUnit.MICROS);
      case NANOS -> Duration.ofNanos(count);
    };
  }

  /** A time outside the day, such as 24:00, is spelled as the duration that it is. */
  private static String timeOfDay(Duration time) {
    return time.isNegative() || time.toDays() > 0
        ? time.toString()
        : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(time));
  }

  private static String timestamp(LocalDate day, Duration sinceMidnight) {
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(day.atStartOfDay().plus(sinceMidnight));
  }

  private static String int96(ByteBuffer bytes) {
    Duration time = Duration.ofNanos(bytes.getLong());
    return timestamp(LocalDate.EPOCH.with(JulianFields.JULIAN_DAY, bytes.getInt()), time);
  }

  /** A sign, five bits of exponent and ten of fraction. */
  private static float half(short bits) {
    int exponent = (bits >> 10) & 0x1f;
    int fraction = bits & 0x3ff;
    float magnitude =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 0x1f -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (0x400 + fraction), exponent - 25);
        };
    return bits < 0 ? -magnitude : magnitude;
  }

  private static ByteBuffer littleEndian(Binary binary) {
    return ByteBuffer.wrap(binary.getBytes()).order(ByteOrder.LITTLE_ENDIAN);
  }
}
