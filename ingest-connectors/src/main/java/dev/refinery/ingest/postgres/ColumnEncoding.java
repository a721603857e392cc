package dev.refinery.ingest.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.FloatNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Preconditions;
import io.debezium.time.Interval;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.DecimalType;
import org.postgresql.core.Oid;
import org.postgresql.geometric.PGbox;
import org.postgresql.geometric.PGcircle;
import org.postgresql.geometric.PGline;
import org.postgresql.geometric.PGlseg;
import org.postgresql.geometric.PGpath;
import org.postgresql.geometric.PGpoint;
import org.postgresql.geometric.PGpolygon;
import org.postgresql.util.PGInterval;
import org.postgresql.util.PGobject;

/**
 * How a column's values are written in Debezium's JSON.
 *
 * @param schema a Kafka Connect schema
 */
record ColumnEncoding(ObjectNode schema, Encoder encoder) {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final String PLACEHOLDER = "__debezium_unavailable_value";
  private static final int YEAR_MAX = 9999;

  /** What a numeric's modifier adds to its precision and scale. */
  private static final int MODIFIER_HEADER = 4;

  static final ColumnEncoding TEXT = of("string", TextNode::valueOf);

  /** Throws for a value that the type cannot hold. */
  interface Encoder {
    JsonNode encode(String text) throws SQLException;
  }

  static ColumnEncoding of(TableDefinition.Column column, Database database) {
    if (column.dimensions() == 0) {
      // Debezium takes the currency off a single amount, but not off an array's.
      return column.type() == Oid.MONEY ? decimal(19, 2) : scalar(column);
    }
    return column.dimensions() == 1 ? array(scalar(column), database) : TEXT;
  }

  /** Empty for a value such as NaN in a decimal, an infinite date, or an array of arrays. */
  Optional<JsonNode> encode(String text) {
    try {
      return Optional.of(encoder.encode(text));
    } catch (SQLException | IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return Optional.empty();
    }
  }

  /** What stands for an unchanged large value, in the types for which Debezium has a spelling. */
  Optional<JsonNode> placeholder() {
    if (schema.equals(TEXT.schema)) {
      return Optional.of(TextNode.valueOf(PLACEHOLDER));
    } else if (schema.equals(schema("bytes"))) {
      return Optional.of(BinaryNode.valueOf(PLACEHOLDER.getBytes(UTF_8)));
    }
    return schema.path("items").equals(TEXT.schema)
        ? Optional.of(NODES.arrayNode().add(PLACEHOLDER))
        : Optional.empty();
  }

  static ObjectNode schema(String type) {
    return NODES.objectNode().put("type", type).put("optional", true);
  }

  private static ColumnEncoding scalar(TableDefinition.Column column) {
    return switch ((int) column.type()) {
      case Oid.BOOL -> of("boolean", text -> BooleanNode.valueOf(text.equals("t")));
      case Oid.INT2 -> of("int16", ColumnEncoding::integer);
      case Oid.INT4 -> of("int32", ColumnEncoding::integer);
      case Oid.INT8, Oid.OID -> of("int64", ColumnEncoding::integer);
      case Oid.FLOAT4 -> of("float", text -> FloatNode.valueOf(Float.parseFloat(text)));
      case Oid.FLOAT8 -> of("double", text -> DoubleNode.valueOf(Double.parseDouble(text)));
      case Oid.NUMERIC -> numeric(column.modifier());
      case Oid.BYTEA ->
          of("bytes", text -> BinaryNode.valueOf(HexFormat.of().parseHex(text, 2, text.length())));
      case Oid.DATE -> named("int32", "io.debezium.time.Date", ColumnEncoding::days);
      case Oid.TIMESTAMP ->
          named("int64", "io.debezium.time.MicroTimestamp", ColumnEncoding::micros);
      case Oid.TIMESTAMPTZ ->
          named("string", "io.debezium.time.ZonedTimestamp", ColumnEncoding::instant);
      // A time column holds milliseconds, so a finer one stays text.
      case Oid.TIME ->
          column.modifier() >= 0 && column.modifier() <= 3
              ? named("int32", "io.debezium.time.Time", ColumnEncoding::millisOfDay)
              : TEXT;
      // Debezium parses these when they come from the log, so the snapshot's are respelled alike.
      case Oid.INTERVAL -> of("string", ColumnEncoding::interval);
      case Oid.POINT -> shape(PGpoint::new);
      case Oid.BOX -> shape(PGbox::new);
      case Oid.CIRCLE -> shape(PGcircle::new);
      case Oid.LINE -> shape(PGline::new);
      case Oid.LSEG -> shape(PGlseg::new);
      case Oid.PATH -> shape(PGpath::new);
      case Oid.POLYGON -> shape(PGpolygon::new);
      default -> TEXT;
    };
  }

  private static ColumnEncoding of(String type, Encoder encoder) {
    return new ColumnEncoding(schema(type), encoder);
  }

  private static ColumnEncoding named(String type, String name, Encoder encoder) {
    return new ColumnEncoding(schema(type).put("name", name).put("version", 1), encoder);
  }

  private static ColumnEncoding array(ColumnEncoding element, Database database) {
    return new ColumnEncoding(
        schema("array").set("items", element.schema),
        text -> {
          // Bounds in front mean that the indexes do not start at 1.
          Preconditions.checkArgument(text.startsWith("{"));
          ArrayNode array = NODES.arrayNode();
          for (Object each : database.elements(text)) {
            Preconditions.checkArgument(!(each instanceof Object[]));
            array.add(each == null ? NullNode.instance : element.encoder.encode((String) each));
          }
          return array;
        });
  }

  private static ColumnEncoding numeric(int modifier) {
    if (modifier >= MODIFIER_HEADER) {
      int precision = (modifier - MODIFIER_HEADER) >> 16;
      int scale = (modifier - MODIFIER_HEADER) & 0xffff;
      return precision <= DecimalType.MAX_PRECISION && scale <= precision
          ? decimal(precision, scale)
          : TEXT;
    }
    ColumnEncoding type =
        named(
            "struct",
            "io.debezium.data.VariableScaleDecimal",
            text -> {
              BigDecimal value = new BigDecimal(text);
              return NODES
                  .objectNode()
                  .put("scale", value.scale())
                  .put("value", value.unscaledValue().toByteArray());
            });
    type.schema
        .putArray("fields")
        .add(schema("int32").put("field", "scale"))
        .add(schema("bytes").put("field", "value"));
    return type;
  }

  private static ColumnEncoding decimal(int precision, int scale) {
    ColumnEncoding type =
        named(
            "bytes",
            "org.apache.kafka.connect.data.Decimal",
            text ->
                BinaryNode.valueOf(
                    new BigDecimal(text)
                        .setScale(scale, RoundingMode.UNNECESSARY)
                        .unscaledValue()
                        .toByteArray()));
    type.schema
        .putObject("parameters")
        .put("scale", Integer.toString(scale))
        .put("connect.decimal.precision", Integer.toString(precision));
    return type;
  }

  private static ColumnEncoding shape(Supplier<PGobject> empty) {
    return of(
        "string",
        text -> {
          PGobject shape = empty.get();
          shape.setValue(text);
          return TextNode.valueOf(shape.getValue());
        });
  }

  private static JsonNode integer(String text) {
    return LongNode.valueOf(Long.parseLong(text));
  }

  private static JsonNode days(String text) {
    LocalDate date = LocalDate.parse(text);
    checkYear(date.getYear());
    return LongNode.valueOf(date.toEpochDay());
  }

  private static JsonNode micros(String text) {
    LocalDateTime time = LocalDateTime.parse(text.replace(' ', 'T'));
    checkYear(time.getYear());
    Instant utc = time.toInstant(ZoneOffset.UTC);
    return LongNode.valueOf(utc.getEpochSecond() * 1_000_000 + utc.getNano() / 1000);
  }

  private static JsonNode instant(String text) {
    OffsetDateTime time = OffsetDateTime.parse(text.replace(' ', 'T'));
    checkYear(time.getYear());
    return TextNode.valueOf(time.toInstant().toString());
  }

  private static JsonNode millisOfDay(String text) {
    return LongNode.valueOf(ChronoUnit.MILLIS.between(LocalTime.MIDNIGHT, LocalTime.parse(text)));
  }

  private static JsonNode interval(String text) throws SQLException {
    PGInterval interval = new PGInterval(text);
    return TextNode.valueOf(
        Interval.toIsoString(
            interval.getYears(),
            interval.getMonths(),
            interval.getDays(),
            interval.getHours(),
            interval.getMinutes(),
            BigDecimal.valueOf(interval.getSeconds())));
  }

  private static void checkYear(int year) {
    Preconditions.checkArgument(year >= 1 && year <= YEAR_MAX);
  }
}
