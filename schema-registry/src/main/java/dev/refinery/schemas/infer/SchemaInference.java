package dev.refinery.schemas.infer;

import dev.refinery.model.Advice;
import dev.refinery.model.Source;
import dev.refinery.schemas.decode.FlatReader;
import dev.refinery.schemas.decode.Observations;
import dev.refinery.schemas.decode.RecordFormats;
import dev.refinery.schemas.decode.RecordReader;
import dev.refinery.schemas.fields.ColumnLayout;
import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.fields.SourceSpellings;
import dev.refinery.schemas.fields.Trait;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.RecordFormat;
import dev.refinery.schemas.values.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Grows a source's recorded columns and traits to hold one run's records. Once it has {@link
 * #settle settled}, no record that was observed is {@link Decoded.Outgrown} under {@link #columns}
 * and {@link #traits}, and one that the recorded columns or the pins reject adds nothing. Each
 * thread needs its own.
 */
public final class SchemaInference {
  private static final int RECORDS_PER_SHORT_CUT = 1000;

  /** A first load may be wide and sparse, so its first rows may add any number of columns. */
  private static final int ROWS_WITHOUT_LIMIT = 100;

  private final RowType recorded;
  private final RecordFormat format;
  private final SourceFields fields;
  private final Observations observations;
  private final RecordReader reader;
  private final SourceSpellings spellings;

  /** Made from the columns of some earlier moment: what added nothing then adds nothing now. */
  private @Nullable FlatReader flat;

  private final RejectTally rejects = new RejectTally();
  private long readInFull;
  private long rows;
  private boolean sawXml;

  /** For records of which none has been applied. */
  public SchemaInference(Source source, RowType recorded) {
    this(source, recorded, Traits.NONE, RecordFormats.of(source));
  }

  public SchemaInference(Source source, RowType recorded, Traits traits, RecordFormat format) {
    this.recorded = recorded;
    this.format = format;
    fields = new SourceFields(source, recorded, traits);
    spellings = new SourceSpellings(fields.root);
    observations = new Observations(fields);
    reader = new RecordReader(fields, format, observations);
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

  public void observe(byte @Nullable [] key, byte @Nullable [] value, LandingHeaders landing) {
    if (flat != null && value != null && landing.isPlain() && flat.addsNothing(value)) {
      return;
    }
    if (++readInFull % RECORDS_PER_SHORT_CUT == 0 && sawRow()) {
      flat = new FlatReader(fields.source, columns(), traits());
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
      byte @Nullable [] key, byte @Nullable [] value, LandingHeaders landing) {
    Decoded decoded = reader.read(key, value, landing);
    if (reader.wasDelete()) {
      observations.shareKeyEvidence();
    }
    observations.finishRecord();
    sawXml |= landing.encoding() == Encoding.XML;
    boolean isRow =
        decoded instanceof Decoded.Row
            || (decoded instanceof Decoded.Change change && change.after() != null)
            || (decoded instanceof Decoded.Outgrown && !reader.wasDelete());
    if (isRow && ++rows == ROWS_WITHOUT_LIMIT) {
      reader.growth.limit();
    }
    return decoded instanceof Decoded.Rejected rejected ? Optional.of(rejected) : Optional.empty();
  }

  /** Settles how the text files that are to be observed write their dates and numbers. */
  public SourceSpellings spellings() {
    return spellings;
  }

  public RowType columns() {
    return new RowType(recorded.isNullable(), new ColumnLayout(fields.root).columns());
  }

  public Traits traits() {
    ColumnLayout layout = new ColumnLayout(fields.root);
    return new Traits(
        fields.traits.hasRows() || sawRow(),
        fields.root.evidence.has(Trait.PLACEHOLDERS),
        paths(layout, Trait.EXACT, Kind.INT, Kind.BIGINT),
        paths(layout, Trait.CUT, Kind.TIMESTAMP, Kind.INSTANT),
        doubts());
  }

  private Set<String> paths(ColumnLayout layout, Trait trait, Kind... kinds) {
    return fields
        .root
        .tree()
        .filter(field -> field.evidence.has(trait))
        .filter(field -> List.of(kinds).contains(field.inferredType().kind()))
        .map(layout::path)
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private List<Traits.Doubt> doubts() {
    List<Traits.Doubt> doubts = new ArrayList<>();
    if (!fields.unkeyed.isEmpty()) {
      doubts.add(
          new Traits.Doubt(
              "key",
              "%s to be added to its key. The Kafka keys of its change events have more fields than [%s], so different rows of the database would replace each other."
                  .formatted(
                      String.join(", ", fields.unkeyed), String.join(", ", fields.source.key()))));
    }
    for (Field field : fields.root.tree().toList()) {
      if (field.orderPins != null) {
        doubts.add(field.orderPins.doubt(field.path()));
      }
    }
    return doubts;
  }

  /** Lets a source that does not evolve infer these top-level columns again. */
  public void reopen(Collection<String> columns) {
    columns.forEach(name -> SourceFields.declare(fields.root, name));
  }

  /** Whether any record held a row, which deletes, heartbeats and rejects do not. */
  public boolean sawRow() {
    return rows > 0;
  }

  /**
   * Has {@code records} show the same records to this inference, and to further ones for as long as
   * what they find changes how a record is read. Returns the last.
   */
  public SchemaInference settle(Consumer<SchemaInference> records) {
    records.accept(this);
    RowType columns = columns();
    Traits traits = traits();
    boolean grew = !columns.equals(recorded);
    if (sawXml && grew) {
      // XML is read in the shape of its columns, so a new column can call for another.
      return next(columns, traits.withRows(fields.traits.hasRows())).settle(records);
    }
    SchemaInference next = next(columns, traits);
    boolean readsOtherwise =
        (grew && reader.growth.refusedAny())
            || fields.root.tree().anyMatch(Field::isOverruled)
            || next.fields.closed != fields.closed
            || next.ordersByText() != ordersByText();
    return readsOtherwise ? next.settle(records) : this;
  }

  private SchemaInference next(RowType columns, Traits traits) {
    return new SchemaInference(fields.source, columns, traits, format);
  }

  private boolean ordersByText() {
    return fields.root.tree().anyMatch(field -> field.orderPins != null);
  }

  /** On marks of missing values, and on new text columns that look like dates or numbers. */
  public List<Advice> advice() {
    return Stream.concat(spellings.advice(), advice(fields.root)).toList();
  }

  /** What to say of a file with this header, before its records are observed. */
  public Optional<Advice> adviceOn(List<String> header) {
    return SwappedColumn.advice(header, columns().getFields(), fields.source.pins());
  }

  private static Stream<Advice> advice(Field parent) {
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
