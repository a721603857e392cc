package dev.refinery.schemas.decode.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A file's declared types, as the header of each of its records has them. A row is a JSON object,
 * an array is {@code [element]}, a map is {@code [key, value]}, and a scalar is its name. Flink's
 * own notation will not do, since any producer can set a header and that notation can name classes
 * to load.
 */
public final class DeclaredTypes {
  private static final Pattern DECIMAL = Pattern.compile("decimal\\(([0-9]{1,2}),([0-9]{1,2})\\)");
  private static final JsonFactory JSON = new JsonFactory();

  private final JsonDocuments json = new JsonDocuments();
  private @Nullable ByteBuffer lastHeader;
  private @Nullable RowType lastTypes;

  public DeclaredTypes() {}

  public static ByteBuffer header(RowType types) throws IOException {
    ByteArrayOutputStream header = new ByteArrayOutputStream();
    try (JsonGenerator out = JSON.createGenerator(header)) {
      write(types, out);
    }
    return ByteBuffer.wrap(header.toByteArray());
  }

  /** A file's records follow one another, so remembering the last header is enough. */
  @SuppressWarnings("ByteBufferBackingArray") // A header wraps a whole array.
  public RowType read(ByteBuffer header) throws Fault {
    if (lastTypes == null || !header.equals(lastHeader)) {
      try (JsonParser parser = json.open(header.array())) {
        parser.nextToken();
        lastTypes = readRow(parser);
        lastHeader = header;
      } catch (StreamConstraintsException e) {
        throw JsonDocuments.faultOf(e);
      } catch (IOException
          | IllegalArgumentException
          | IllegalStateException
          | ValidationException e) {
        throw new Fault(
            Fault.Rule.MALFORMED, "the header that gives the record's types is not valid");
      }
    }
    return lastTypes;
  }

  private static void write(LogicalType type, JsonGenerator out) throws IOException {
    if (type instanceof RowType row) {
      out.writeStartObject();
      for (RowType.RowField field : row.getFields()) {
        out.writeFieldName(field.getName());
        write(field.getType(), out);
      }
      out.writeEndObject();
    } else if (type instanceof ArrayType || type instanceof MapType) {
      out.writeStartArray();
      for (LogicalType part : type.getChildren()) {
        write(part, out);
      }
      out.writeEndArray();
    } else {
      out.writeString(type instanceof NullType ? null : ValueType.of(type).toString());
    }
  }

  private static RowType readRow(JsonParser parser) throws IOException {
    require(parser, JsonToken.START_OBJECT);
    List<RowType.RowField> fields = new ArrayList<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      fields.add(new RowType.RowField(name, readType(parser)));
    }
    return new RowType(fields);
  }

  private static LogicalType readType(JsonParser parser) throws IOException {
    if (parser.hasToken(JsonToken.VALUE_NULL)) {
      return new NullType();
    } else if (parser.hasToken(JsonToken.VALUE_STRING)) {
      return scalar(parser.getText());
    } else if (!parser.hasToken(JsonToken.START_ARRAY)) {
      return readRow(parser);
    }
    parser.nextToken();
    LogicalType first = readType(parser);
    if (parser.nextToken() == JsonToken.END_ARRAY) {
      return new ArrayType(first);
    }
    LogicalType value = readType(parser);
    parser.nextToken();
    require(parser, JsonToken.END_ARRAY);
    return new MapType(ValueType.of(first).scalarType(), value);
  }

  private static LogicalType scalar(String name) {
    Matcher decimal = DECIMAL.matcher(name);
    return decimal.matches()
        ? new DecimalType(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)))
        : ValueType.of(Kind.valueOf(name.toUpperCase(Locale.ROOT))).scalarType();
  }

  private static void require(JsonParser parser, JsonToken token) throws IOException {
    if (!parser.hasToken(token)) {
      throw new JsonParseException(parser, "Expected " + token);
    }
  }
}
