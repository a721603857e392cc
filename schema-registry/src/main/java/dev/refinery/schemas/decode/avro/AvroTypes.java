package dev.refinery.schemas.decode.avro;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Fault;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/** Works out what each type of one Avro schema becomes. */
final class AvroTypes {
  /**
   * One more than a record may have, for an envelope around it. The reader holds it to the rest.
   */
  private static final int LEVELS_MAX = JsonDocuments.MAX_DEPTH + 1;

  /** Named types that use each other twice can declare billions of columns in a few lines. */
  private static final long COLUMNS_MAX = 100_000;

  private final AvroMeaning.Finder meanings;

  /** Null stands for a record whose own fields are still being worked out. */
  private final IdentityHashMap<Schema, @Nullable AvroType> records = new IdentityHashMap<>();

  AvroTypes(AvroMeaning.Finder meanings) {
    this.meanings = meanings;
  }

  AvroType of(Schema schema) throws Fault {
    if (schema.isUnion()) {
      return union(schema.getTypes());
    }
    AvroMeaning meaning = meanings.of(schema);
    if (meaning != null) {
      return AvroType.scalar(meaning.declared(), (in, out) -> spell(schema, meaning, in, out));
    }
    return switch (schema.getType()) {
      case RECORD -> record(schema);
      case ARRAY -> array(of(schema.getElementType()));
      case MAP -> map(of(schema.getValueType()));
      default -> AvroScalars.of(schema);
    };
  }

  private static void spell(Schema schema, AvroMeaning meaning, AvroInput in, JsonGenerator out)
      throws IOException, Fault {
    Object value;
    if (schema.getType() == Schema.Type.RECORD) {
      Map<String, @Nullable Object> parts = new HashMap<>();
      for (Schema.Field field : schema.getFields()) {
        parts.put(field.name(), AvroScalars.read(field.schema(), in));
      }
      value = parts;
    } else {
      value = AvroScalars.read(schema, in);
    }
    if (value == null) {
      out.writeNull();
      return;
    }
    try {
      meaning.spelling().write(value, out);
    } catch (IllegalArgumentException e) {
      throw new Fault(Fault.Rule.MALFORMED, String.valueOf(e.getMessage()));
    }
  }

  /** No struct can contain itself, so a record inside itself is JSON text. */
  private AvroType record(Schema schema) throws Fault {
    if (records.containsKey(schema)) {
      AvroType known = records.get(schema);
      return known != null
          ? known
          : AvroType.scalar(
              VarCharType.STRING_TYPE,
              (in, out) -> requireNonNull(records.get(schema)).restater().restate(in, out));
    }
    records.put(schema, null);
    List<String> names = schema.getFields().stream().map(Schema.Field::name).toList();
    List<AvroType> fields = new ArrayList<>();
    for (Schema.Field field : schema.getFields()) {
      fields.add(of(field.schema()));
    }
    AvroType type =
        struct(
            names,
            fields,
            (in, out) -> {
              out.writeStartObject();
              for (int i = 0; i < fields.size(); i++) {
                requireWithinLimits(out);
                out.writeFieldName(names.get(i));
                fields.get(i).restater().restate(in, out);
              }
              out.writeEndObject();
            });
    records.put(schema, type);
    return type;
  }

  private static AvroType struct(
      List<String> names, List<AvroType> fields, AvroType.Restater restater) throws Fault {
    long columns = 1 + fields.stream().mapToLong(AvroType::columns).sum();
    if (columns > COLUMNS_MAX) {
      throw new Fault(
          Fault.Rule.TOO_LARGE, "its Avro schema declares more than " + COLUMNS_MAX + " columns");
    }
    List<RowType.RowField> declared =
        IntStream.range(0, fields.size())
            .filter(i -> !fields.get(i).isBlank() && !names.get(i).isBlank())
            .mapToObj(i -> new RowType.RowField(names.get(i), fields.get(i).declared()))
            .toList();
    return new AvroType(
        declared.isEmpty() ? new NullType() : new RowType(declared), columns, restater);
  }

  private static AvroType array(AvroType element) {
    return new AvroType(
        element.isBlank() ? element.declared() : new ArrayType(element.declared()),
        element.columns(),
        (in, out) -> {
          out.writeStartArray();
          restateItems(in, out, element.restater());
          out.writeEndArray();
        });
  }

  private static AvroType map(AvroType value) {
    AvroType.Restater entry =
        (in, out) -> {
          out.writeFieldName(in.readString());
          value.restater().restate(in, out);
        };
    return new AvroType(
        new MapType(VarCharType.STRING_TYPE, shown(value).declared()),
        value.columns(),
        (in, out) -> {
          out.writeStartObject();
          restateItems(in, out, entry);
          out.writeEndObject();
        });
  }

  /** An item may take no bytes at all, so it is the size of the result that bounds a count. */
  private static void restateItems(AvroInput in, JsonGenerator out, AvroType.Restater item)
      throws IOException, Fault {
    for (long count = in.readBlockCount(); count > 0; count = in.readBlockCount()) {
      for (long i = 0; i < count; i++) {
        requireWithinLimits(out);
        item.restate(in, out);
      }
    }
  }

  private AvroType union(List<Schema> schemas) throws Fault {
    List<AvroType> branches = new ArrayList<>();
    List<AvroType> valued = new ArrayList<>();
    for (Schema schema : schemas) {
      AvroType branch = of(schema);
      branches.add(branch);
      if (schema.getType() != Schema.Type.NULL) {
        valued.add(branch);
      }
    }
    AvroType.Restater chosen =
        (in, out) -> branches.get(in.readChoice(branches.size())).restater().restate(in, out);
    if (valued.size() <= 1) {
      return valued.isEmpty()
          ? AvroType.scalar(new NullType(), chosen)
          : new AvroType(valued.get(0).declared(), valued.get(0).columns(), chosen);
    }
    // In a string column, the Base64 of bytes could not be told from text.
    if (schemas.stream().anyMatch(AvroTypes::isNested)
        || valued.stream().anyMatch(each -> each.declared().is(LogicalTypeFamily.BINARY_STRING))) {
      return structOfBranches(schemas, branches);
    }
    Set<LogicalType> types = valued.stream().map(AvroType::declared).collect(Collectors.toSet());
    if (Set.of(new IntType(), new BigIntType()).containsAll(types)) {
      return AvroType.scalar(new BigIntType(), chosen);
    }
    boolean doubles = Set.of(new IntType(), new FloatType(), new DoubleType()).containsAll(types);
    return AvroType.scalar(doubles ? new DoubleType() : VarCharType.STRING_TYPE, chosen);
  }

  /** Two records may have the same fields, and then only the branch tells them apart. */
  private static AvroType structOfBranches(List<Schema> schemas, List<AvroType> branches)
      throws Fault {
    boolean distinct =
        schemas.stream().map(schema -> ColumnNames.fold(schema.getName())).distinct().count()
            == schemas.size();
    List<String> names =
        IntStream.range(0, schemas.size())
            .mapToObj(i -> schemas.get(i).getName() + (distinct ? "" : "_" + i))
            .toList();
    IntPredicate isNull = i -> schemas.get(i).getType() == Schema.Type.NULL;
    return struct(
        names,
        IntStream.range(0, schemas.size())
            .mapToObj(i -> isNull.test(i) ? branches.get(i) : shown(branches.get(i)))
            .toList(),
        (in, out) -> {
          int choice = in.readChoice(branches.size());
          if (isNull.test(choice)) {
            out.writeNull();
          } else {
            out.writeStartObject();
            out.writeFieldName(names.get(choice));
            branches.get(choice).restater().restate(in, out);
            out.writeEndObject();
          }
        });
  }

  /** Where its mere presence says something, an empty value is kept as text. */
  private static AvroType shown(AvroType type) {
    return type.isBlank()
        ? new AvroType(VarCharType.STRING_TYPE, type.columns(), type.restater())
        : type;
  }

  private static boolean isNested(Schema schema) {
    return switch (schema.getType()) {
      case RECORD, ARRAY, MAP -> true;
      default -> false;
    };
  }

  private static void requireWithinLimits(JsonGenerator out) throws Fault {
    if (out.getOutputContext().getNestingDepth() > LEVELS_MAX) {
      throw new Fault(
          Fault.Rule.TOO_LARGE, "the record has more than " + JsonDocuments.MAX_DEPTH + " levels");
    }
    if (((ByteArrayOutputStream) out.getOutputTarget()).size() > Document.MAX_BYTES) {
      throw new Fault(
          Fault.Rule.TOO_LARGE,
          "as JSON, the record has more than " + Document.MAX_BYTES + " bytes");
    }
  }
}
