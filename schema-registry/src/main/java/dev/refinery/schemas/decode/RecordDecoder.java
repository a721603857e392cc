package dev.refinery.schemas.decode;

import dev.refinery.model.Source;
import dev.refinery.schemas.decode.json.JsonFormat;
import dev.refinery.schemas.fields.ColumnLayout;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.RecordFormat;
import java.util.BitSet;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Decodes a source's records into fixed columns. Each thread needs its own. */
public final class RecordDecoder {

  private final RecordReader reader;
  private final @Nullable FlatReader flat;

  /**
   * Rows follow {@link ColumnLayout#withPins} of the given columns.
   *
   * @param columns the source's data columns, without those of the record's position
   */
  public RecordDecoder(Source source, RowType columns, Traits traits) {
    this(source, columns, traits, RecordFormats.of(source));
  }

  public RecordDecoder(Source source, RowType columns, Traits traits, RecordFormat format) {
    RowType pinned = ColumnLayout.withPins(source, columns);
    reader = new RecordReader(new SourceFields(source, pinned, traits), format, null);
    flat = format instanceof JsonFormat ? new FlatReader(source, pinned, traits) : null;
  }

  /** Never throws for bad input. A record that is both faulty and outgrown is rejected. */
  public Decoded decode(byte @Nullable [] key, byte @Nullable [] value, LandingHeaders landing) {
    Object[] values = flat != null && value != null && landing.isPlain() ? flat.read(value) : null;
    if (values != null) {
      return new Decoded.Row(values);
    }
    Decoded decoded = reader.read(key, value, landing);
    reader.growth.withoutColumn.finishRecord(decoded);
    return decoded;
  }

  /** The marks of {@link ValuesWithoutColumn} so far, as a new set. */
  public BitSet valuesWithoutColumn() {
    return reader.growth.withoutColumn.marks();
  }
}
