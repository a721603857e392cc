package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.stored.HeaderNames;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * One record of a file, as it goes to Kafka.
 *
 * @param headers the record's own, as in a dump of a topic
 * @param unreadable why the value is only the record's text; null when it could be read
 * @param types the file's declared types, as a header
 * @param line the one on which it starts, where the format tells
 * @param spellings how the file writes dates and numbers, as a header
 */
@SuppressWarnings("ArrayRecordComponent") // Handed on at once, and never compared.
public record FileRecord(
    byte @Nullable [] key,
    byte @Nullable [] value,
    List<Header> headers,
    Encoding encoding,
    @Nullable String unreadable,
    @Nullable ByteBuffer types,
    OptionalLong line,
    @Nullable ByteBuffer spellings) {

  /** Kafka's limit on a message leaves a record this much beside its value, and some to spare. */
  private static final int EXTRA_BYTES_MAX = 960 << 10;

  /** Stands for a content without records. */
  public static final FileRecord NONE = message(null, null, List.of());

  FileRecord(byte[] value, Encoding encoding, @Nullable String unreadable) {
    this(null, value, List.of(), encoding, unreadable, null, OptionalLong.empty(), null);
  }

  static FileRecord message(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    return new FileRecord(
        key, value, headers, Encoding.JSON, null, null, OptionalLong.empty(), null);
  }

  static FileRecord typed(byte[] value, @Nullable ByteBuffer types) {
    return new FileRecord(
        null, value, List.of(), Encoding.JSON, null, types, OptionalLong.empty(), null);
  }

  FileRecord onLine(long number) {
    return new FileRecord(
        key, value, headers, encoding, unreadable, types, OptionalLong.of(number), spellings);
  }

  FileRecord spelled(ByteBuffer header) {
    return new FileRecord(key, value, headers, encoding, unreadable, types, line, header);
  }

  /** The same record for the raw table alone. */
  FileRecord leftOut(String reason) {
    Header mark = new RecordHeader(HeaderNames.LEFT_OUT, reason.getBytes(UTF_8));
    return new FileRecord(key, value, List.of(mark), encoding, unreadable, types, line, spellings);
  }

  /**
   * As the record's readers will see it: of two headers with one name the last counts, and that is
   * ours.
   */
  public LandingHeaders landing(String file, long row) {
    LandingHeaders landing =
        new LandingHeaders(file, row, encoding, unreadable, types).spelled(spellings);
    if (headers.isEmpty()) {
      return landing;
    }
    Map<String, byte @Nullable []> all = new HashMap<>();
    headers.forEach(header -> all.put(header.key(), header.value()));
    all.putAll(landing.headers());
    return LandingHeaders.from(all::get);
  }

  /** Whether it is a row of CSV, which has every name of its file's header. */
  public boolean isTableRow() {
    return unreadable == null
        && (encoding == Encoding.TEXT || encoding == Encoding.TEXT_DECIMAL_COMMA);
  }

  /** Rows are counted without titles, the header and empty lines, which an editor does count. */
  public String place(long row) {
    long inFile = line.orElse(row);
    return "row " + row + (inFile == row ? "" : " (line " + inFile + ")");
  }

  /** Refuses the file if Kafka or the job could not take this record. */
  public void requireSize(long row) {
    if (value != null && value.length > Document.MAX_BYTES) {
      throw Refusal.ofLargeRow(place(row));
    } else if (extraBytes() > EXTRA_BYTES_MAX) {
      throw new Refusal(
          "%s has over %d KB in its key, headers and declared types. Shorten them."
              .formatted(place(row), EXTRA_BYTES_MAX >> 10));
    }
  }

  private int extraBytes() {
    int bytes = (key == null ? 0 : key.length) + (types == null ? 0 : types.capacity());
    bytes += spellings == null ? 0 : spellings.capacity();
    for (Header header : headers) {
      bytes +=
          header.key().getBytes(UTF_8).length
              + (header.value() == null ? 0 : header.value().length)
              + Long.BYTES;
    }
    return bytes;
  }
}
