package dev.refinery.schemas;

import dev.refinery.model.Source;
import java.util.Collection;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Grows a source's recorded columns to hold one run's records. No record that was observed is
 * {@link Decoded.Outgrown} under {@link #columns}, and one that the recorded columns or the pins
 * reject adds nothing. Each thread needs its own.
 */
public final class SchemaInference {
  private static final int RECORDS_PER_SHORT_CUT = 1000;

  private final boolean nullable;
  private final SourceFields fields;
  private final Observations observations;
  private final RecordReader reader;

  /** Made from the columns of some earlier moment: what added nothing then adds nothing now. */
  private @Nullable FlatReader flat;

  private long readInFull;

  public SchemaInference(Source source, RowType recorded) {
    nullable = recorded.isNullable();
    fields = new SourceFields(source, recorded);
    observations = new Observations(fields);
    reader = new RecordReader(fields, observations);
  }

  /** The recorded columns with the types that pins give them, then pinned columns they lack. */
  public static RowType withPins(Source source, RowType recorded) {
    return new SchemaInference(source, recorded).columns();
  }

  /** The recorded columns without the top-level ones that these pins touch. */
  public static RowType withoutPinned(RowType recorded, Collection<String> pinnedColumns) {
    return new RowType(
        recorded.isNullable(),
        recorded.getFields().stream()
            .filter(
                column -> pinnedColumns.stream().noneMatch(pin -> touches(pin, column.getName())))
            .toList());
  }

  public void observe(byte @Nullable [] key, byte @Nullable [] value, Landing landing) {
    if (flat != null && value != null && landing.isPlain() && flat.addsNothing(value)) {
      return;
    }
    if (++readInFull % RECORDS_PER_SHORT_CUT == 0) {
      flat = new FlatReader(fields.source, columns());
    }
    Decoded decoded = reader.read(key, value, landing);
    if (value == null) {
      observations.shareKeyEvidence();
    }
    observations.finishRecord(!(decoded instanceof Decoded.Rejected));
  }

  public RowType columns() {
    return new RowType(nullable, ColumnLayout.of(fields.root));
  }

  private static boolean touches(String pin, String column) {
    String folded = ColumnNames.fold(column);
    int dot = pin.indexOf('.');
    return ColumnNames.candidates(pin, true).contains(folded)
        || (dot > 0 && ColumnNames.candidates(pin.substring(0, dot), true).contains(folded));
  }
}
