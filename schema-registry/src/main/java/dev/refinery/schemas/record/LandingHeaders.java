package dev.refinery.schemas.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.stored.HeaderNames;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How a record reached its topic, as its Kafka headers tell it.
 *
 * @param unreadable the cause, if the file's reader could not read the row
 * @param types from a file that declares them; see {@code DeclaredTypes}
 * @param replaces whether this begins a content that voids the file's earlier records. A content
 *     without rows is one such record, which has no row.
 * @param leftOut why the row is no data, if it is for the raw table alone; a header of the record's
 *     own
 * @param keySchemaInHeader whether a serializer has put the id of the key's schema in a header
 * @param spellings from a text file that needs them; see {@code Spellings}
 */
public record LandingHeaders(
    @Nullable String file,
    @Nullable Long row,
    Encoding encoding,
    @Nullable String unreadable,
    @Nullable ByteBuffer types,
    boolean replaces,
    @Nullable String leftOut,
    boolean keySchemaInHeader,
    @Nullable ByteBuffer spellings) {

  /** Those of Confluent's and Apicurio's serializers. */
  private static final List<String> KEY_SCHEMA =
      List.of(
          "__key_schema_id",
          "apicurio.key.globalId",
          "apicurio.key.contentId",
          "apicurio.key.contentHash",
          "apicurio.key.artifactId");

  public LandingHeaders(
      @Nullable String file, @Nullable Long row, Encoding encoding, @Nullable String unreadable) {
    this(file, row, encoding, unreadable, null);
  }

  public LandingHeaders(
      @Nullable String file,
      @Nullable Long row,
      Encoding encoding,
      @Nullable String unreadable,
      @Nullable ByteBuffer types) {
    this(file, row, encoding, unreadable, types, false, null, false, null);
  }

  /** Any producer can set these headers, so one that makes no sense counts as absent. */
  public static LandingHeaders from(Function<String, byte @Nullable []> header) {
    String file = text(header.apply(HeaderNames.FILE));
    byte[] types = file == null ? null : header.apply(HeaderNames.TYPES);
    Encoding encoding = encodingNamed(text(header.apply(HeaderNames.ENCODING)));
    byte[] spellings = encoding == Encoding.JSON ? null : header.apply(HeaderNames.SPELLINGS);
    Long row = rowNumber(text(header.apply(HeaderNames.ROW)));
    return new LandingHeaders(
        file,
        row,
        encoding,
        text(header.apply(HeaderNames.UNREADABLE)),
        types == null ? null : ByteBuffer.wrap(types),
        // A dump of a topic replays the header, which then names another file than the dump.
        file != null
            && (row == null || row == 1)
            && file.equals(text(header.apply(HeaderNames.REPLACES))),
        file == null ? null : text(header.apply(HeaderNames.LEFT_OUT)),
        hasAny(header, KEY_SCHEMA),
        spellings == null ? null : ByteBuffer.wrap(spellings));
  }

  private static boolean hasAny(Function<String, byte @Nullable []> header, List<String> names) {
    for (String name : names) {
      if (header.apply(name) != null) {
        return true;
      }
    }
    return false;
  }

  public LandingHeaders replacing() {
    return new LandingHeaders(
        file, row, encoding, unreadable, types, true, leftOut, keySchemaInHeader, spellings);
  }

  public LandingHeaders spelled(@Nullable ByteBuffer header) {
    return new LandingHeaders(
        file, row, encoding, unreadable, types, replaces, leftOut, keySchemaInHeader, header);
  }

  /** Whether the headers leave the record to be read as any producer's JSON. */
  public boolean isPlain() {
    return encoding == Encoding.JSON && unreadable == null && types == null && leftOut == null;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array, to compare by content.
  public Map<String, byte[]> headers() {
    Map<String, byte[]> headers = new LinkedHashMap<>();
    if (file != null) {
      headers.put(HeaderNames.FILE, file.getBytes(UTF_8));
    }
    if (row != null) {
      headers.put(HeaderNames.ROW, row.toString().getBytes(UTF_8));
    }
    if (encoding != Encoding.JSON) {
      headers.put(HeaderNames.ENCODING, encoding.name().getBytes(UTF_8));
    }
    if (unreadable != null) {
      headers.put(HeaderNames.UNREADABLE, unreadable.getBytes(UTF_8));
    }
    if (types != null) {
      headers.put(HeaderNames.TYPES, types.array());
    }
    if (spellings != null) {
      headers.put(HeaderNames.SPELLINGS, spellings.array());
    }
    if (replaces && file != null) {
      headers.put(HeaderNames.REPLACES, file.getBytes(UTF_8));
    }
    return headers;
  }

  private static @Nullable String text(byte @Nullable [] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  private static @Nullable Long rowNumber(@Nullable String text) {
    try {
      return text == null ? null : Long.valueOf(text);
    } catch (NumberFormatException e) {
      return null;
    }
  }

  private static Encoding encodingNamed(@Nullable String name) {
    if (Encoding.TEXT.name().equals(name)) {
      return Encoding.TEXT;
    } else if (Encoding.XML.name().equals(name)) {
      return Encoding.XML;
    }
    return Encoding.TEXT_DECIMAL_COMMA.name().equals(name)
        ? Encoding.TEXT_DECIMAL_COMMA
        : Encoding.JSON;
  }
}
