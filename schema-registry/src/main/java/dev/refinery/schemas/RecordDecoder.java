package dev.refinery.schemas;

import dev.refinery.model.Source;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Decodes a source's records into fixed columns. Each thread needs its own. */
public final class RecordDecoder {
  public static final int MAX_RECORD_BYTES = 8 << 20;

  private final RecordReader reader;

  /**
   * Rows follow {@link SchemaInference#withPins} of the given columns.
   *
   * @param columns the source's data columns, without those of the record's position
   */
  public RecordDecoder(Source source, RowType columns) {
    this(source, columns, RecordFormat.of(source));
  }

  public RecordDecoder(Source source, RowType columns, RecordFormat format) {
    reader =
        new RecordReader(
            new SourceFields(source, SchemaInference.withPins(source, columns)), format, null);
  }

  /** Never throws for bad input. A record that is both faulty and outgrown is rejected. */
  public Decoded decode(byte @Nullable [] key, byte @Nullable [] value, Landing landing) {
    return reader.read(key, value, landing);
  }
}
