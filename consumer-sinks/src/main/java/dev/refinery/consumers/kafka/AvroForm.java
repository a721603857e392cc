package dev.refinery.consumers.kafka;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** A column type's Avro schema, with the way to write its {@link RowValues#toJava} values. */
record AvroForm(Schema schema, Writer writer) {
  /** The field property with a column's own name, where Avro cannot spell that. */
  private static final String COLUMN = "column";

  private static final Pattern VALID = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  interface Writer {
    void write(Object value, Encoder out) throws IOException;
  }

  /** A record of nullable fields, which is written from a collection of their values. */
  static AvroForm record(String namespace, String name, List<RowType.RowField> columns) {
    List<String> names = fieldNames(columns.stream().map(RowType.RowField::getName).toList());
    List<AvroForm> forms = new ArrayList<>();
    List<Schema.Field> fields = new ArrayList<>();
    for (RowType.RowField column : columns) {
      String fieldName = names.get(fields.size());
      AvroForm form = of(column.getType(), namespace + "." + fieldName);
      Schema.Field field =
          new Schema.Field(fieldName, form.nullable(), null, JsonProperties.NULL_VALUE);
      if (!fieldName.equals(column.getName())) {
        field.addProp(COLUMN, column.getName());
      }
      forms.add(form);
      fields.add(field);
    }
    return new AvroForm(
        Schema.createRecord(name, null, namespace, false, fields),
        (values, out) -> {
          int index = 0;
          for (Object value : (Collection<?>) values) {
            forms.get(index++).writeNullable(value, out);
          }
        });
  }

  private static AvroForm of(LogicalType type, String namespace) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> plain(Schema.Type.BOOLEAN, (value, out) -> out.writeBoolean((Boolean) value));
      case INTEGER -> plain(Schema.Type.INT, (value, out) -> out.writeInt((Integer) value));
      case BIGINT -> plain(Schema.Type.LONG, (value, out) -> out.writeLong((Long) value));
      case FLOAT -> plain(Schema.Type.FLOAT, (value, out) -> out.writeFloat((Float) value));
      case DOUBLE -> plain(Schema.Type.DOUBLE, (value, out) -> out.writeDouble((Double) value));
      case VARCHAR -> plain(Schema.Type.STRING, (value, out) -> out.writeString((String) value));
      case BINARY, VARBINARY ->
          plain(Schema.Type.BYTES, (value, out) -> out.writeBytes((byte[]) value));
      case DECIMAL ->
          plain(
                  Schema.Type.BYTES,
                  (value, out) ->
                      out.writeBytes(((BigDecimal) value).unscaledValue().toByteArray()))
              .meaning(
                  LogicalTypes.decimal(
                      ((DecimalType) type).getPrecision(), ((DecimalType) type).getScale()));
      case DATE ->
          plain(
                  Schema.Type.INT,
                  (value, out) -> out.writeInt((int) ((LocalDate) value).toEpochDay()))
              .meaning(LogicalTypes.date());
      case TIME_WITHOUT_TIME_ZONE ->
          plain(
                  Schema.Type.LONG,
                  (value, out) -> out.writeLong(((LocalTime) value).toNanoOfDay() / 1000))
              .meaning(LogicalTypes.timeMicros());
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          plain(
                  Schema.Type.LONG,
                  (value, out) ->
                      out.writeLong(DateTimeUtil.microsFromTimestamp((LocalDateTime) value)))
              .meaning(LogicalTypes.localTimestampMicros());
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          plain(
                  Schema.Type.LONG,
                  (value, out) -> out.writeLong(DateTimeUtil.microsFromInstant((Instant) value)))
              .meaning(LogicalTypes.timestampMicros());
      case ROW -> struct((RowType) type, namespace);
      case ARRAY -> array(of(((ArrayType) type).getElementType(), namespace));
      case MAP -> map((MapType) type, namespace);
      default -> throw new IllegalArgumentException("No table stores " + type);
    };
  }

  private static AvroForm plain(Schema.Type type, Writer writer) {
    return new AvroForm(Schema.create(type), writer);
  }

  private AvroForm meaning(org.apache.avro.LogicalType logical) {
    return new AvroForm(logical.addToSchema(schema), writer);
  }

  private static AvroForm struct(RowType type, String namespace) {
    AvroForm record = record(namespace, "Struct", type.getFields());
    return new AvroForm(
        record.schema, (value, out) -> record.writer.write(((Map<?, ?>) value).values(), out));
  }

  private static AvroForm array(AvroForm element) {
    return new AvroForm(
        Schema.createArray(element.nullable()),
        (value, out) -> {
          List<?> items = (List<?>) value;
          out.writeArrayStart();
          out.setItemCount(items.size());
          for (Object item : items) {
            out.startItem();
            element.writeNullable(item, out);
          }
          out.writeArrayEnd();
        });
  }

  /** The keys of Avro's maps are text, so any other map is an array of entries. */
  private static AvroForm map(MapType type, String namespace) {
    if (!(type.getKeyType() instanceof VarCharType)) {
      List<RowType.RowField> entry =
          List.of(
              new RowType.RowField("key", type.getKeyType()),
              new RowType.RowField("value", type.getValueType()));
      AvroForm entries = array(record(namespace, "Entry", entry));
      return new AvroForm(
          entries.schema,
          (value, out) ->
              entries.writer.write(
                  ((Map<?, ?>) value)
                      .entrySet().stream()
                          .map(each -> Arrays.asList(each.getKey(), each.getValue()))
                          .toList(),
                  out));
    }
    AvroForm values = of(type.getValueType(), namespace);
    return new AvroForm(
        Schema.createMap(values.nullable()),
        (value, out) -> {
          Map<?, ?> map = (Map<?, ?>) value;
          out.writeMapStart();
          out.setItemCount(map.size());
          for (Map.Entry<?, ?> entry : map.entrySet()) {
            out.startItem();
            out.writeString((String) entry.getKey());
            values.writeNullable(entry.getValue(), out);
          }
          out.writeMapEnd();
        });
  }

  private Schema nullable() {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), schema);
  }

  private void writeNullable(@Nullable Object value, Encoder out) throws IOException {
    out.writeIndex(value == null ? 0 : 1);
    if (value != null) {
      writer.write(value, out);
    }
  }

  /** A name that Avro can spell is never given to another column. */
  private static List<String> fieldNames(List<String> columns) {
    Set<String> taken = new HashSet<>(columns);
    List<String> names = new ArrayList<>();
    for (String column : columns) {
      String name = column;
      if (!VALID.matcher(column).matches()) {
        name = spelled(column);
        while (!taken.add(name)) {
          name += "_";
        }
      }
      names.add(name);
    }
    return names;
  }

  private static String spelled(String column) {
    String name =
        column
            .codePoints()
            .mapToObj(c -> c < 128 ? Character.toString(c) : "_x%X".formatted(c))
            .collect(joining())
            .replaceAll("\\W", "_");
    return VALID.matcher(name).matches() ? name : "_" + name;
  }
}
