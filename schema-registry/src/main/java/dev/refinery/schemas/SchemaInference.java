package dev.refinery.schemas;

import dev.refinery.model.Source;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Grows a source's recorded columns to hold one run's records. Once it {@link #isSettled is
 * settled}, no record that was observed is {@link Decoded.Outgrown} under {@link #columns}, and one
 * that the recorded columns or the pins reject adds nothing. Each thread needs its own.
 */
public final class SchemaInference {
  private static final int RECORDS_PER_SHORT_CUT = 1000;

  private final RowType recorded;
  private final SourceFields fields;
  private final Observations observations;
  private final RecordReader reader;

  /** Made from the columns of some earlier moment: what added nothing then adds nothing now. */
  private @Nullable FlatReader flat;

  private final RejectTally rejects = new RejectTally();
  private long readInFull;
  private boolean sawRow;
  private boolean sawXml;

  public SchemaInference(Source source, RowType recorded) {
    this(source, recorded, RecordFormat.of(source));
  }

  public SchemaInference(Source source, RowType recorded, RecordFormat format) {
    this.recorded = recorded;
    fields = new SourceFields(source, recorded);
    observations = new Observations(fields);
    reader = new RecordReader(fields, format, observations);
  }

  /** The recorded columns with the types that pins give them, then pinned columns they lack. */
  public static RowType withPins(Source source, RowType recorded) {
    return new RowType(
        recorded.isNullable(), ColumnLayout.of(new SourceFields(source, recorded).root));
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
    if (++readInFull % RECORDS_PER_SHORT_CUT == 0 && sawRow) {
      flat = new FlatReader(fields.source, columns());
    }
    check(key, value, landing).ifPresent(rejected -> rejects.add(rejected, landing));
  }

  /** Of the records given to {@link #observe}. Its short cut passes over some. */
  public RejectTally someRejects() {
    return rejects;
  }

  /**
   * Observes a record, and gives the reject that it is, as far as the records so far can tell. Its
   * message may advise more than a decoder's, and must not be stored.
   */
  public Optional<Decoded.Rejected> check(
      byte @Nullable [] key, byte @Nullable [] value, Landing landing) {
    Decoded decoded = reader.read(key, value, landing);
    if (reader.wasDelete()) {
      observations.shareKeyEvidence();
    }
    observations.finishRecord();
    sawXml |= landing.encoding() == Encoding.XML;
    sawRow |=
        decoded instanceof Decoded.Row
            || (decoded instanceof Decoded.Change change && change.after() != null)
            || (decoded instanceof Decoded.Outgrown && !reader.wasDelete());
    return decoded instanceof Decoded.Rejected rejected ? Optional.of(rejected) : Optional.empty();
  }

  public RowType columns() {
    return new RowType(recorded.isNullable(), ColumnLayout.of(fields.root));
  }

  /** Whether any record held a row, which deletes, heartbeats and rejects do not. */
  public boolean sawRow() {
    return sawRow;
  }

  /**
   * If not, the same records must be observed again, starting from {@link #columns}: XML is read in
   * the {@link XmlShapes shape} of its columns, so a new column can call for another.
   */
  public boolean isSettled() {
    return !sawXml || columns().equals(recorded);
  }

  /** A sentence for each new text column whose values look like dates or numbers. */
  public List<String> advice() {
    return advice(fields.root).toList();
  }

  /** What to say of a file with this header, before its records are observed. */
  public Optional<String> adviceOn(List<String> header) {
    return Renames.advice(header, columns().getFields(), fields.source.pins());
  }

  private static Stream<String> advice(Field parent) {
    return parent.children().stream()
        .filter(field -> field.counted)
        .flatMap(
            field ->
                field.lookalike == null ? advice(field) : field.lookalike.advice(field).stream());
  }

  /** Whether a pin is of this top-level column, or of a field in it. */
  public static boolean touches(String pin, String column) {
    String folded = ColumnNames.fold(column);
    int dot = pin.indexOf('.');
    return ColumnNames.candidates(pin, true).contains(folded)
        || (dot > 0 && ColumnNames.candidates(pin.substring(0, dot), true).contains(folded));
  }
}
