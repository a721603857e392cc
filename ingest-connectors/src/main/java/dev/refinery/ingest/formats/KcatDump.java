package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.refinery.schemas.record.Encoding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * What {@code kcat -J} prints: a line of JSON for each message. Keys, values and headers are
 * replayed byte for byte, in the dump's order; its partitions, offsets and times are not.
 */
final class KcatDump implements FileRecords {
  /**
   * kcat leaves binary data in its strings. Such a byte travels as half a surrogate pair, which no
   * text has.
   */
  private static final int RAW_BYTES = 0xDC00;

  private final TextFile file;

  KcatDump(TextFile file) {
    this.file = file;
  }

  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    file.readLines(
        "Remove it.",
        (line, number) -> {
          if (!line.isBlank()) {
            action.accept(record(line.getBytes(ISO_8859_1)).onLine(number));
          }
          return true;
        });
  }

  private static FileRecord record(byte[] bytes) throws IOException {
    String line = decode(bytes);
    try (JsonParser parser = RecordJson.FACTORY.createParser(line)) {
      return message(parser, line);
    } catch (JsonProcessingException e) {
      return new FileRecord(
          bytes,
          Encoding.JSON,
          "it is not what kcat -J prints: a JSON object with \"payload\", and maybe \"key\" and"
              + " \"headers\"");
    }
  }

  private static FileRecord message(JsonParser parser, String line) throws IOException {
    byte[] key = null;
    byte[] payload = null;
    boolean hasPayload = false;
    String error = null;
    List<Header> headers = new ArrayList<>();
    require(parser.nextToken() == JsonToken.START_OBJECT, parser);
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      switch (name) {
        case "key" -> key = bytes(parser, line);
        case "payload" -> {
          payload = bytes(parser, line);
          hasPayload = true;
        }
        case "headers" -> readHeaders(parser, line, headers);
        case "key_error", "payload_error" -> {
          error = "kcat could not decode the message: " + parser.getText();
          parser.skipChildren();
        }
        default -> parser.skipChildren();
      }
    }
    require(hasPayload && parser.nextToken() == null, parser);
    // A payload that kcat could not decode is null, and must not pass for a delete.
    return error == null
        ? FileRecord.message(key, payload, headers)
        : new FileRecord(encode(line, parser), Encoding.JSON, error);
  }

  /** Names and values alternate, in an array or, from some versions, in an object. */
  private static void readHeaders(JsonParser parser, String line, List<Header> headers)
      throws IOException {
    if (parser.hasToken(JsonToken.VALUE_NULL)) {
      return;
    }
    require(parser.currentToken().isStructStart(), parser);
    while (!parser.nextToken().isStructEnd()) {
      require(
          parser.hasToken(JsonToken.VALUE_STRING) || parser.hasToken(JsonToken.FIELD_NAME), parser);
      String name = parser.getText();
      require(!parser.nextToken().isStructEnd(), parser);
      headers.add(new RecordHeader(name, bytes(parser, line)));
    }
  }

  /**
   * A string's content. What kcat decoded with {@code -s} is JSON itself, and is taken as written.
   */
  private static byte @Nullable [] bytes(JsonParser parser, String line) throws IOException {
    if (!parser.currentToken().isStructStart()) {
      return parser.hasToken(JsonToken.VALUE_NULL) ? null : encode(parser.getText(), parser);
    }
    int start = (int) parser.currentLocation().getCharOffset() - 1;
    parser.skipChildren();
    return encode(line.substring(start, (int) parser.currentLocation().getCharOffset()), parser);
  }

  private static String decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer text = CharBuffer.allocate(bytes.length);
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (decoder.decode(in, text, true).isError()) {
      text.put((char) (RAW_BYTES + Byte.toUnsignedInt(in.get())));
    }
    return text.flip().toString();
  }

  private static byte[] encode(String text, JsonParser parser) throws IOException {
    CharBuffer in = CharBuffer.wrap(text.toCharArray());
    ByteBuffer bytes = ByteBuffer.allocate(3 * text.length());
    CharsetEncoder encoder = UTF_8.newEncoder();
    while (encoder.encode(in, bytes, true).isError()) {
      int raw = in.get() - RAW_BYTES;
      require(raw >= 0x80 && raw <= 0xFF, parser);
      bytes.put((byte) raw);
    }
    return Arrays.copyOf(bytes.array(), bytes.position());
  }

  private static void require(boolean condition, JsonParser parser) throws JsonParseException {
    if (!condition) {
      throw new JsonParseException(parser, "Not a message");
    }
  }
}
