package dev.refinery.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Place;
import dev.refinery.model.Source;
import dev.refinery.schemas.decode.RecordDecoder;
import dev.refinery.schemas.decode.RecordFormats;
import dev.refinery.schemas.decode.json.DeclaredTypes;
import dev.refinery.schemas.fields.ColumnLayout;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.values.ValueType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** A source across runs. Records are written with single quotes, and results come back as text. */
public final class TestSource {
  public final Source source;
  public RowType columns = new RowType(List.of());
  public Traits traits = Traits.NONE;
  private Encoding encoding = Encoding.JSON;
  private RowType declared;

  private TestSource(List<String> key, Pin... pins) {
    this(Source.Format.JSON, key, pins);
  }

  public TestSource(Source.Format format, List<String> key, Pin... pins) {
    this(source(format, key, "seq", List.of(pins)));
  }

  public TestSource(Source source) {
    this.source = source;
  }

  public static Source source(
      Source.Format format, List<String> key, String orderBy, List<Pin> pins) {
    return source(format, key, orderBy, pins, true);
  }

  public static Source source(
      Source.Format format, List<String> key, String orderBy, List<Pin> pins, boolean evolve) {
    return new Source(
        "orders",
        new Place("refinery.yaml", 7),
        "orders",
        1,
        format,
        null,
        null,
        key,
        orderBy,
        null,
        false,
        pins,
        evolve,
        List.of(),
        List.of(),
        0.1,
        List.of(),
        Source.Retention.DEFAULT);
  }

  public static TestSource keyless(Pin... pins) {
    return new TestSource(List.of(), pins);
  }

  public static TestSource keyedBy(String key, Pin... pins) {
    return new TestSource(List.of(key.split(",")), pins);
  }

  public static Pin pin(String column, PinnedType type, String... patterns) {
    return new Pin(column, type, false, List.of(), List.of(patterns));
  }

  public static Pin required(String column) {
    return new Pin(column, null, true, List.of(), List.of());
  }

  public static byte[] bytes(String record) {
    return record == null ? null : record.replace('\'', '"').getBytes(UTF_8);
  }

  public TestSource in(Encoding recordEncoding) {
    encoding = recordEncoding;
    return this;
  }

  /** The fields of the records from now on, in SQL; null for plain JSON. */
  public TestSource declaring(String fields) {
    declared = fields == null ? null : row(fields);
    return this;
  }

  public static RowType row(String fields) {
    return (RowType)
        LogicalTypeParser.parse("ROW<" + fields + ">", TestSource.class.getClassLoader());
  }

  /** As a file with these declared types lands its records. */
  public static LandingHeaders landing(Encoding encoding, RowType declared) {
    try {
      return new LandingHeaders(
          null, null, encoding, null, declared == null ? null : DeclaredTypes.header(declared));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public TestSource run(String... records) {
    return run(
        pass -> Arrays.stream(records).forEach(it -> pass.observe(null, bytes(it), landing())));
  }

  public TestSource runDelete(String key) {
    return run(pass -> pass.observe(bytes(key), null, landing()));
  }

  public TestSource run(Consumer<SchemaInference> records) {
    SchemaInference inference =
        new SchemaInference(source, columns, traits, RecordFormats.of(source)).settle(records);
    columns = inference.columns();
    traits = inference.traits();
    return this;
  }

  public String schema() {
    return describe(columns);
  }

  public String decode(String record) {
    return decode(null, bytes(record));
  }

  public String delete(String key) {
    return decode(bytes(key), null);
  }

  public String decode(byte[] key, byte[] value) {
    Decoded decoded = decoder().decode(key, value, landing());
    RowType type = ColumnLayout.withPins(source, columns);
    if (decoded instanceof Decoded.Change change) {
      return show(GenericRowData.of(change.after().values()), type)
          + " without "
          + change.unavailable();
    }
    if (decoded instanceof Decoded.Row row) {
      return show(GenericRowData.of(row.values()), type);
    }
    if (decoded instanceof Decoded.Tombstone tombstone) {
      return "delete " + show(GenericRowData.of(tombstone.values()), type);
    }
    return decoded instanceof Decoded.Rejected rejected
        ? rejected.rule() + ": " + rejected.message()
        : "outgrown: " + ((Decoded.Outgrown) decoded).reason();
  }

  public RecordDecoder decoder() {
    return new RecordDecoder(source, columns, traits);
  }

  private LandingHeaders landing() {
    return landing(encoding, declared);
  }

  public static String describe(LogicalType type) {
    if (type instanceof RowType row) {
      return row.getFields().stream()
          .map(field -> field.getName() + " " + describe(field.getType()))
          .collect(joining(", ", "(", ")"));
    }
    if (type instanceof MapType map) {
      return "{" + describe(map.getKeyType()) + ": " + describe(map.getValueType()) + "}";
    }
    return type instanceof ArrayType array
        ? "[" + describe(array.getElementType()) + "]"
        : ValueType.of(type).toString();
  }

  public static String show(Object value, LogicalType type) {
    if (value instanceof GenericRowData row) {
      return IntStream.range(0, row.getArity())
          .mapToObj(i -> show(row.getField(i), type.getChildren().get(i)))
          .collect(joining(", ", "(", ")"));
    }
    if (value instanceof GenericArrayData array) {
      List<Object> elements = new ArrayList<>(Arrays.asList(array.toObjectArray()));
      elements.replaceAll(element -> show(element, type.getChildren().get(0)));
      return elements.toString();
    }
    if (value instanceof GenericMapData map) {
      return Arrays.stream(((GenericArrayData) map.keyArray()).toObjectArray())
          .map(key -> key + "=" + show(map.get(key), type.getChildren().get(1)))
          .collect(joining(", ", "{", "}"));
    }
    if (value instanceof byte[] bytes) {
      return Arrays.toString(bytes);
    }
    return value != null && type instanceof DateType
        ? LocalDate.ofEpochDay((Integer) value).toString()
        : String.valueOf(value);
  }
}
