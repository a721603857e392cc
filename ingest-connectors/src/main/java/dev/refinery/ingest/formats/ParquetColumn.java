package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** A Parquet type as a declared type, with the way to restate its values as JSON. */
record ParquetColumn(LogicalType type, Writer writer) {
  interface Writer {
    /** Writes one of the values that a group has for one of its fields. */
    void write(Group group, int field, int index, JsonGenerator json) throws IOException;
  }

  /** The fields of a struct, or of a whole row. */
  record Fields(RowType type, List<ParquetColumn> columns) {
    static Fields of(GroupType group) {
      List<ParquetColumn> columns = new ArrayList<>();
      Map<String, RowType.RowField> fields = new LinkedHashMap<>();
      for (Type field : group.getFields()) {
        ParquetColumn column = field(field);
        columns.add(column);
        // Flink's types hold no blank name, and this is the column that one would get.
        String name = field.getName().isBlank() ? field.getName() + "_field" : field.getName();
        if (fields.put(name, new RowType.RowField(name, column.type)) != null) {
          throw new Refusal("it has two columns called \"" + name + "\". Rename one.");
        }
      }
      return new Fields(new RowType(List.copyOf(fields.values())), columns);
    }

    void write(Group group, JsonGenerator json) throws IOException {
      json.writeStartObject();
      for (int field = 0; field < columns.size(); field++) {
        json.writeFieldName(type.getFields().get(field).getName());
        columns.get(field).writer.write(group, field, 0, json);
      }
      json.writeEndObject();
    }
  }

  /** All that a group has for a field: nothing, one value, or an array if the field repeats. */
  private static ParquetColumn field(Type type) {
    ParquetColumn value = value(type);
    if (type.isRepetition(Type.Repetition.REPEATED)) {
      return repeated(value);
    }
    return new ParquetColumn(
        value.type,
        (group, field, index, json) -> {
          if (group.getFieldRepetitionCount(field) == 0) {
            json.writeNull();
          } else {
            value.writer.write(group, field, 0, json);
          }
        });
  }

  private static ParquetColumn repeated(ParquetColumn element) {
    return new ParquetColumn(
        new ArrayType(element.type),
        (group, field, index, json) -> {
          json.writeStartArray();
          for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
            element.writer.write(group, field, i, json);
          }
          json.writeEndArray();
        });
  }

  private static ParquetColumn value(Type type) {
    if (type.isPrimitive()) {
      return ParquetScalars.of(type.asPrimitiveType());
    }
    GroupType group = type.asGroupType();
    LogicalTypeAnnotation meaning = group.getLogicalTypeAnnotation();
    boolean map =
        meaning instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
            || meaning instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
    if ((map || meaning instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation)
        && group.getFieldCount() == 1
        && group.getType(0).isRepetition(Type.Repetition.REPEATED)) {
      return onlyField(map ? map(group).orElseGet(() -> list(group)) : list(group));
    }
    Fields fields = Fields.of(group);
    return new ParquetColumn(
        fields.type,
        (parent, field, index, json) -> fields.write(parent.getGroup(field, index), json));
  }

  /** A group that stands for the one field in it. */
  private static ParquetColumn onlyField(ParquetColumn inner) {
    return new ParquetColumn(
        inner.type,
        (group, field, index, json) ->
            inner.writer.write(group.getGroup(field, index), 0, 0, json));
  }

  /**
   * Older writers repeat the element itself. The format says by which signs to know their lists.
   */
  private static ParquetColumn list(GroupType list) {
    Type repeating = list.getType(0);
    boolean isElement =
        repeating.isPrimitive()
            || repeating.asGroupType().getFieldCount() != 1
            || repeating.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
            || repeating.getName().equals("array")
            || repeating.getName().equals(list.getName() + "_tuple");
    return repeated(
        isElement ? value(repeating) : onlyField(field(repeating.asGroupType().getType(0))));
  }

  /** Empty unless the keys are text or integers; any other map is an array of its entries. */
  private static Optional<ParquetColumn> map(GroupType map) {
    if (!(map.getType(0) instanceof GroupType entry)
        || entry.getFieldCount() != 2
        || !(entry.getType(0) instanceof PrimitiveType key)) {
      return Optional.empty();
    }
    LogicalType keyType = field(key).type;
    boolean text =
        key.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.StringLogicalTypeAnnotation;
    if (!text
        && !(keyType.isAnyOf(LogicalTypeRoot.INTEGER, LogicalTypeRoot.BIGINT)
            && !ParquetScalars.isUnsigned(key))) {
      return Optional.empty();
    }
    ParquetColumn value = field(entry.getType(1));
    return Optional.of(
        new ParquetColumn(
            new MapType(keyType, value.type),
            (group, field, index, json) -> {
              json.writeStartObject();
              for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
                Group pair = group.getGroup(field, i);
                json.writeFieldName(
                    text
                        ? UTF_8.newDecoder().decode(pair.getBinary(0, 0).toByteBuffer()).toString()
                        : pair.getValueToString(0, 0));
                value.writer.write(pair, 1, 0, json);
              }
              json.writeEndObject();
            }));
  }
}
