package dev.refinery.schemas.decode.avro;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.math.LongMath;
import dev.refinery.schemas.record.Fault;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.DecoderFactory;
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
import org.jspecify.annotations.Nullable;

/** Avro's primitive types, enums and fixed, with their logical types. */
final class AvroScalars {
  /** Printing a number takes quadratic time, and the reader takes 1,000 characters at most. */
  private static final int DECIMAL_BYTES_MAX = 400;

  private static final int PLAIN_SCALE_MAX = 1000;
  private static final int UUID_BYTES = 16;
  private static final int DURATION_BYTES = 12;
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final LogicalType TEXT = VarCharType.STRING_TYPE;

  private AvroScalars() {}

  /** As Avro's specification asks, a logical type that is unknown or misplaced is ignored. */
  static AvroType of(Schema schema) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return decimal(schema, decimal.getPrecision(), decimal.getScale());
    }
    String base = schema.getType().getName();
    if (schema.getType() == Schema.Type.FIXED) {
      base += schema.getFixedSize();
    }
    return switch (schema.getProp("logicalType") + " on " + base) {
      case "date on int" ->
          AvroType.scalar(
              new DateType(),
              (in, out) -> out.writeString(LocalDate.ofEpochDay(in.readInt()).toString()));
      case "time-millis on int" -> time(3);
      case "time-micros on long" -> time(6);
      case "timestamp-millis on long" -> instant(3);
      case "timestamp-micros on long" -> instant(6);
      case "timestamp-nanos on long" -> instant(9);
      case "local-timestamp-millis on long" -> timestamp(3);
      case "local-timestamp-micros on long" -> timestamp(6);
      case "local-timestamp-nanos on long" -> timestamp(9);
      case "big-decimal on bytes" -> AvroType.scalar(TEXT, AvroScalars::restateBigDecimal);
      case "uuid on fixed" + UUID_BYTES -> AvroType.scalar(TEXT, AvroScalars::restateUuid);
      case "duration on fixed" + DURATION_BYTES -> duration();
      default -> plain(schema);
    };
  }

  private static AvroType plain(Schema schema) {
    return switch (schema.getType()) {
      case NULL -> AvroType.scalar(new NullType(), (in, out) -> out.writeNull());
      case BOOLEAN ->
          AvroType.scalar(new BooleanType(), (in, out) -> out.writeBoolean(in.readBoolean()));
      case INT -> AvroType.scalar(new IntType(), (in, out) -> out.writeNumber(in.readInt()));
      case LONG -> AvroType.scalar(new BigIntType(), (in, out) -> out.writeNumber(in.readLong()));
      case FLOAT -> AvroType.scalar(new FloatType(), (in, out) -> out.writeNumber(in.readFloat()));
      case DOUBLE ->
          AvroType.scalar(new DoubleType(), (in, out) -> out.writeNumber(in.readDouble()));
      case STRING -> AvroType.scalar(TEXT, (in, out) -> out.writeString(in.readString()));
      case ENUM -> AvroType.scalar(TEXT, (in, out) -> out.writeString(symbol(schema, in)));
      case BYTES, FIXED ->
          AvroType.scalar(
              new VarBinaryType(VarBinaryType.MAX_LENGTH),
              (in, out) -> out.writeBinary(bytes(schema, in)));
      default -> throw new IllegalArgumentException("Not a scalar type: " + schema.getType());
    };
  }

  /** A value without its logical type, as {@link AvroMeaning.Spelling} takes it. */
  static @Nullable Object read(Schema schema, AvroInput in) throws IOException, Fault {
    return switch (schema.getType()) {
      case NULL -> null;
      case BOOLEAN -> in.readBoolean();
      case INT -> in.readInt();
      case LONG -> in.readLong();
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case STRING -> in.readString();
      case ENUM -> symbol(schema, in);
      case BYTES, FIXED -> bytes(schema, in);
      case UNION -> read(schema.getTypes().get(in.readChoice(schema.getTypes().size())), in);
      default -> throw AvroInput.corrupt("a logical type has a part of type " + schema.getName());
    };
  }

  private static String symbol(Schema schema, AvroInput in) throws IOException, Fault {
    return schema.getEnumSymbols().get(in.readChoice(schema.getEnumSymbols().size()));
  }

  private static byte[] bytes(Schema schema, AvroInput in) throws IOException, Fault {
    return schema.getType() == Schema.Type.FIXED
        ? in.readFixed(schema.getFixedSize())
        : in.readBytes();
  }

  private static AvroType decimal(Schema schema, int precision, int scale) {
    return precision <= DecimalType.MAX_PRECISION
        ? AvroType.scalar(
            new DecimalType(precision, scale),
            (in, out) -> out.writeNumber(digits(bytes(schema, in), scale)))
        : AvroType.scalar(TEXT, (in, out) -> out.writeString(digits(bytes(schema, in), scale)));
  }

  private static void restateBigDecimal(AvroInput in, JsonGenerator out) throws IOException, Fault {
    AvroInput parts = new AvroInput(DecoderFactory.get().binaryDecoder(in.readBytes(), null));
    out.writeString(digits(parts.readBytes(), parts.readInt()));
  }

  private static String digits(byte[] unscaled, int scale) throws Fault {
    if (unscaled.length == 0) {
      throw AvroInput.corrupt("a decimal has no bytes");
    }
    BigInteger number = new BigInteger(unscaled);
    if (number.bitLength() > DECIMAL_BYTES_MAX * Byte.SIZE) {
      throw new Fault(
          Fault.Rule.TOO_LARGE, "a decimal has more than " + DECIMAL_BYTES_MAX + " bytes");
    }
    BigDecimal value = new BigDecimal(number, scale);
    return Math.abs((long) scale) <= PLAIN_SCALE_MAX ? value.toPlainString() : value.toString();
  }

  private static void restateUuid(AvroInput in, JsonGenerator out) throws IOException, Fault {
    ByteBuffer halves = ByteBuffer.wrap(in.readFixed(UUID_BYTES));
    out.writeString(new UUID(halves.getLong(), halves.getLong()).toString());
  }

  private static AvroType duration() {
    String[] names = {"months", "days", "milliseconds"};
    LogicalType count = new BigIntType();
    return new AvroType(
        RowType.of(new LogicalType[] {count, count, count}, names),
        1 + names.length,
        (in, out) -> {
          ByteBuffer parts =
              ByteBuffer.wrap(in.readFixed(DURATION_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
          out.writeStartObject();
          for (String name : names) {
            out.writeNumberField(name, Integer.toUnsignedLong(parts.getInt()));
          }
          out.writeEndObject();
        });
  }

  /** A count outside the day stays a number, which then does not fit the column. */
  private static AvroType time(int digits) {
    long perSecond = LongMath.pow(10, digits);
    return AvroType.scalar(
        new TimeType(digits),
        (in, out) -> {
          long count = in.readLong();
          if (count >= 0 && count / perSecond < Duration.ofDays(1).toSeconds()) {
            out.writeString(
                LocalTime.ofNanoOfDay(count * (NANOS_PER_SECOND / perSecond)).toString());
          } else {
            out.writeNumber(count);
          }
        });
  }

  private static AvroType instant(int digits) {
    return AvroType.scalar(
        new LocalZonedTimestampType(digits),
        (in, out) -> out.writeString(sinceEpoch(in.readLong(), digits).toString()));
  }

  private static AvroType timestamp(int digits) {
    return AvroType.scalar(
        new TimestampType(digits),
        (in, out) ->
            out.writeString(
                LocalDateTime.ofInstant(sinceEpoch(in.readLong(), digits), ZoneOffset.UTC)
                    .toString()));
  }

  private static Instant sinceEpoch(long count, int digits) {
    long perSecond = LongMath.pow(10, digits);
    return Instant.ofEpochSecond(
        count / perSecond, count % perSecond * (NANOS_PER_SECOND / perSecond));
  }
}
