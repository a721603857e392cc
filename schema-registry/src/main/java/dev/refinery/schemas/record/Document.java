package dev.refinery.schemas.record;

import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A record's fields as one JSON object in UTF-8, which is what every format is restated as.
 *
 * <p>Under a declared type, a value is spelled thus. Integers and decimals are JSON numbers. So are
 * floats and doubles, as Java prints them, apart from the strings {@code "NaN"}, {@code "Infinity"}
 * and {@code "-Infinity"}. Bytes are a string in Base64. Dates, times and timestamps are strings in
 * ISO 8601, and instants have an offset or {@code Z}. A row is an object, and so is a map, with
 * each key spelled as text.
 *
 * @param declared the types that the record's writer gave its fields; any other field is inferred.
 *     Records of one schema should share one instance, which the reader then prepares only once.
 */
@SuppressWarnings("ArrayRecordComponent") // Handed on at once, and never compared.
public record Document(byte[] json, Encoding encoding, @Nullable RowType declared) {
  /** The limit on a record, and on what it is restated as. */
  public static final int MAX_BYTES = 8 << 20;

  public static Document of(byte[] json, @Nullable RowType declared) {
    return new Document(json, Encoding.JSON, declared);
  }
}
