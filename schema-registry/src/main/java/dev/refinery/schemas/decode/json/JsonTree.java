package dev.refinery.schemas.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.primitives.Longs;
import dev.refinery.schemas.record.Fault;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * JSON as maps, lists, strings, booleans, {@link Digits} and null. Jackson's own trees turn each
 * number into a double, which loses digits, or a decimal, which loses the sign of zero.
 */
public final class JsonTree {
  private static final JsonFactory OUTPUT = new JsonFactory();

  /** A number as it was written. */
  public record Digits(String text) {
    public @Nullable Long toLong() {
      return Longs.tryParse(text);
    }
  }

  /** An object's fields, in their order. */
  public record Members(Map<String, @Nullable Object> byName) {
    public @Nullable Object get(String name) {
      return byName.get(name);
    }

    public Set<String> names() {
      return byName.keySet();
    }
  }

  /** Text that is valid JSON, to be written as it stands. */
  public record Verbatim(String json) {}

  private JsonTree() {}

  public static @Nullable Object parse(byte[] document, JsonDocuments json) throws Fault {
    try (JsonParser parser = json.open(document)) {
      if (parser.nextToken() == null) {
        throw new Fault(Fault.Rule.MALFORMED, "not valid JSON: it is empty");
      }
      Object tree = read(parser);
      if (parser.nextToken() != null) {
        throw new Fault(Fault.Rule.MALFORMED, "there is more after the record's JSON object");
      }
      return tree;
    } catch (IOException e) {
      throw JsonDocuments.faultOf(e);
    }
  }

  /** Whether the text is an object or an array in JSON. */
  public static boolean isNested(String text, JsonDocuments json) {
    String content = text.stripLeading();
    if (!content.startsWith("{") && !content.startsWith("[")) {
      return false;
    }
    try (JsonParser parser = json.open(text.getBytes(UTF_8))) {
      parser.nextToken();
      return parser.skipChildren().nextToken() == null;
    } catch (IOException | Fault notJson) {
      return false;
    }
  }

  /** The value whose first token the parser is at. */
  public static @Nullable Object read(JsonParser parser) throws IOException, Fault {
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
          if (members.containsKey(name)) {
            throw new Fault(
                Fault.Rule.DUPLICATE_FIELD, "the field " + Fault.excerpt(name) + " is given twice");
          }
          parser.nextToken();
          members.put(name, read(parser));
        }
        yield new Members(members);
      }
      case START_ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          elements.add(read(parser));
        }
        yield elements;
      }
      case VALUE_STRING -> parser.getText();
      case VALUE_TRUE, VALUE_FALSE -> Boolean.valueOf(parser.getBooleanValue());
      case VALUE_NULL -> null;
      default -> new Digits(parser.getText());
    };
  }

  public static byte[] toBytes(Members object) throws Fault {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
    try (JsonGenerator out = OUTPUT.createGenerator(bytes)) {
      write(object, out);
    } catch (IOException e) {
      throw JsonDocuments.faultOf(e);
    }
    return bytes.toByteArray();
  }

  public static void write(@Nullable Object tree, JsonGenerator out) throws IOException {
    if (tree == null) {
      out.writeNull();
    } else if (tree instanceof Members object) {
      out.writeStartObject();
      for (String name : object.names()) {
        out.writeFieldName(name);
        write(object.get(name), out);
      }
      out.writeEndObject();
    } else if (tree instanceof List<?> elements) {
      out.writeStartArray();
      for (Object element : elements) {
        write(element, out);
      }
      out.writeEndArray();
    } else if (tree instanceof Digits number) {
      out.writeNumber(number.text());
    } else if (tree instanceof Verbatim text) {
      out.writeRawValue(text.json());
    } else if (tree instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else {
      out.writeString((String) tree);
    }
  }
}
