package dev.refinery.schemas.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.values.Kind;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A tombstone's Kafka key, restated as a record that has only the key's fields. */
final class TombstoneKey {
  // Stricter than a first brace, so that a GUID in braces is plain text.
  private static final Pattern OBJECT_START = Pattern.compile("\\s*\\{\\s*[\"}]");

  private TombstoneKey() {}

  static Document of(
      byte @Nullable [] key, LandingHeaders landing, SourceFields fields, JsonDocuments json)
      throws IOException, Fault {
    if (key == null) {
      throw new Fault(Fault.Rule.NULL_KEY, "the record has neither a value nor a Kafka key");
    }
    String text = new String(key, UTF_8);
    boolean isObject = OBJECT_START.matcher(text).lookingAt();
    // Bare Avro can pass for text: its 25 is the byte that spells 2.
    if (landing.keySchemaInHeader() && !isObject) {
      throw new Fault(
          Fault.Rule.TOMBSTONE,
          "a header names the schema of this delete's Kafka key, which Refinery does not read. Have"
              + " the producer put the schema's id before the key's bytes");
    }
    JsonDocuments.requireText(key);
    Encoding encoding = landing.encoding();
    if (isObject) {
      return new Document(key, encoding, null);
    }
    if (fields.key.size() > 1 || text.chars().anyMatch(Character::isISOControl)) {
      throw new Fault(
          Fault.Rule.TOMBSTONE,
          "the Kafka key of this delete must be a JSON object with "
              + String.join(", ", fields.source.key()));
    }
    Field field = likeliest(fields.key.get(0).candidates());
    if (text.startsWith("\"")) {
      return around(field, quote(unquote(key, json)), encoding);
    }
    return around(field, text.equals("null") ? text : quote(text), Encoding.TEXT);
  }

  private static Field likeliest(List<Field> candidates) {
    Field nested = candidates.get(0);
    Field literal = candidates.get(candidates.size() - 1);
    return literal.evidence.valued() || !isBeneathStructs(nested) ? literal : nested;
  }

  private static boolean isBeneathStructs(Field field) {
    for (Field step = field.parent; step != null; step = step.parent) {
      if (step.arrays > 0 || (step.type != null && step.type.kind() != Kind.STRUCT)) {
        return false;
      }
    }
    return true;
  }

  private static Document around(Field field, String value, Encoding encoding) {
    String document = value;
    for (Field step = field; step.parent != null; step = step.parent) {
      document = "{" + quote(step.name) + ":" + document + "}";
    }
    return new Document(document.getBytes(UTF_8), encoding, null);
  }

  private static String unquote(byte[] key, JsonDocuments json) throws IOException, Fault {
    try (JsonParser parser = json.open(key)) {
      String text = parser.nextTextValue();
      if (parser.nextToken() != null || !UTF_8.newEncoder().canEncode(text)) {
        throw new Fault(Fault.Rule.MALFORMED, "the Kafka key is not one valid JSON string");
      }
      return text;
    }
  }

  private static String quote(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
