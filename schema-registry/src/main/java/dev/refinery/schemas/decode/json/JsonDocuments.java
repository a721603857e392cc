package dev.refinery.schemas.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Fault;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Opens bytes as JSON in UTF-8, within the limits on a record. */
public final class JsonDocuments {
  public static final int MAX_DEPTH = 32;
  private static final int MAX_NAME_BYTES = 1000;

  private final JsonFactory factory =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          // Otherwise a record's fate would depend on the names in the records before it.
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxNameLength(MAX_NAME_BYTES)
                  .build())
          .build();

  public JsonParser open(byte[] document) throws IOException, Fault {
    requireText(document);
    return factory.createParser(document);
  }

  /** Opens a document that has been opened before, at one of its values. */
  public JsonParser reopen(byte[] document, int start) throws IOException {
    return factory.createParser(document, start, document.length - start);
  }

  public static void requireText(byte[] bytes) throws Fault {
    if (bytes.length > Document.MAX_BYTES) {
      throw new Fault(
          Fault.Rule.TOO_LARGE,
          "the record has " + bytes.length + " bytes; the limit is " + Document.MAX_BYTES);
    }
    int seen = 0;
    for (byte b : bytes) {
      seen |= b;
    }
    if (seen < 0) {
      // Jackson lets overlong and out-of-range sequences through as other characters.
      ByteBuffer buffer = ByteBuffer.wrap(bytes);
      try {
        UTF_8.newDecoder().decode(buffer);
      } catch (CharacterCodingException e) {
        throw new Fault(Fault.Rule.MALFORMED, "not valid UTF-8 at byte " + (buffer.position() + 1));
      }
    }
  }

  public static Fault faultOf(IOException failure) {
    if (failure instanceof JsonEOFException) {
      return new Fault(Fault.Rule.MALFORMED, "not valid JSON: it ends too early");
    }
    String cause =
        failure instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : failure.toString();
    // The rest of Jackson's messages is about its own settings.
    String plain = cause.replaceAll(", from `[^`]*`|: enable `.*| \\([^(]*\\[Source: .*", "");
    return failure instanceof StreamConstraintsException
        ? new Fault(Fault.Rule.TOO_LARGE, "the record is past a limit: " + plain)
        : new Fault(Fault.Rule.MALFORMED, "not valid JSON: " + plain);
  }
}
