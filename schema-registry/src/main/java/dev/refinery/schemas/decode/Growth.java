package dev.refinery.schemas.decode;

import static java.util.Objects.requireNonNull;

import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.Misfit;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.fields.Trait;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the record being read needs beyond the columns that there are. */
public final class Growth {
  public static final int MAX_COLUMNS = 5_000;

  /** What one record may add to a source that has rows. Every later row pays for each. */
  private static final int MAX_ADDED_COLUMNS = 1_000;

  /** Inside a value that is stored as JSON text, where fields are checked but get no column. */
  boolean insideText;

  final ValuesWithoutColumn withoutColumn = new ValuesWithoutColumn();

  private final SourceFields fields;
  private final @Nullable Observations observations;
  private final List<Field> added = new ArrayList<>();
  private long record;
  private int values;
  private int addedColumns;
  private boolean limited;
  private boolean refused;
  private @Nullable String outgrown;
  private @Nullable Fault doubt;
  private @Nullable Fault refusal;

  Growth(SourceFields fields, @Nullable Observations observations) {
    this.fields = fields;
    this.observations = observations;
    limited = fields.traits.hasRows();
  }

  /** From now on, a record may add only so many columns. */
  public void limit() {
    limited = true;
  }

  /** Whether a record was rejected that might not be, were there more or wider columns. */
  public boolean refusedAny() {
    return refused;
  }

  void begin(long recordSerial) {
    record = recordSerial;
    added.clear();
    addedColumns = 0;
    refusal = null;
    insideText = false;
    outgrown = null;
    doubt = null;
  }

  boolean isInferring() {
    return observations != null;
  }

  /** A count of the values that had no column, by which to tell whether an object held any. */
  int valuesWithoutColumn() {
    return values;
  }

  /** Whether the record has asked for anything so far that earlier ones were not given. */
  boolean isAsking() {
    return observations == null ? outgrown != null : observations.hasNews();
  }

  /** For any value of a field, even one that would need no column. */
  void meets(Field field) {
    if (!field.hasColumn() && observations == null && !insideText) {
      withoutColumn.note(field);
    }
  }

  void needsColumn(Field field, int kinds, int level) {
    values++;
    if (!field.counted && field.addedIn != record) {
      field.addedIn = record;
      added.add(field);
      addedColumns += insideText ? 0 : 1;
      withoutColumn.noteWidth(added.size());
    }
    if (outgrown == null && !insideText && observations == null) {
      outgrown = "field " + field.path() + " has no column yet";
    }
    note(field, kinds, level, true);
  }

  /** An object without a column needs one only if something inside it does. */
  void sawObject(Field field, int kinds, int level, int valuesBefore) {
    if (values == valuesBefore) {
      note(field, kinds, level, false);
    } else {
      needsColumn(field, kinds, level);
    }
  }

  void needsWiderColumn(Field field) {
    if (outgrown == null) {
      outgrown = "field " + field.path() + " needs a wider type than " + field.type;
    }
  }

  /** For a value that shows a trait of its field. */
  void shows(Field field, Trait trait) {
    if (insideText || field.tentative.has(trait)) {
      return;
    } else if (observations != null) {
      observations.note(field, field.tentative.with(trait));
    } else if (outgrown == null) {
      outgrown =
          (field.parent == null ? "a record " : "field " + field.path() + " ") + trait.phrase;
    }
  }

  /**
   * For a value whose column may not widen. Any other fault comes first, as it did while the column
   * could, so that stored rejects keep their messages.
   */
  void refuses(Fault misfit) {
    refusal = refusal == null ? misfit : refusal;
  }

  void note(Field field, int kinds, int level, boolean valued) {
    if (observations != null && !insideText) {
      observations.note(field, field.tentative.withValue(kinds, level, valued));
    }
  }

  void noteArrays(Field field, int nesting) {
    if (observations != null && !insideText) {
      observations.note(field, field.tentative.withArrays(nesting));
    }
  }

  void noteDeclared(Field field, ValueType type) {
    if (observations != null && !insideText) {
      observations.note(field, field.tentative.withDeclared(type));
    }
  }

  /**
   * For a number that would fit if a later record's declaration widened its column. Inference reads
   * on, since the rest of the record would then need its columns.
   */
  void misfitsForNow(Fault misfit) throws Fault {
    if (observations == null) {
      throw misfit;
    }
    doubt = doubt == null ? misfit : doubt;
  }

  /** Ends a record that had no fault. Null if the columns hold it. */
  @Nullable Decoded finish() throws Fault {
    if (!added.isEmpty() && fields.columnCount() + added.size() > MAX_COLUMNS) {
      if (observations != null) {
        observations.markFull();
      }
      throw tooWide(fields.root);
    } else if (limited && addedColumns > MAX_ADDED_COLUMNS) {
      refused = true;
      throw tooWide(fields.root, "add over " + MAX_ADDED_COLUMNS + " columns at once");
    } else if (refusal != null) {
      refused = true;
      throw refusal;
    }
    if (observations != null) {
      observations.accept();
    }
    if (doubt != null) {
      return doubt.rejected();
    }
    return outgrown == null ? null : new Decoded.Outgrown(outgrown);
  }

  Fault tooWide(Field reading) {
    return tooWide(reading, "take the source past " + MAX_COLUMNS + " columns");
  }

  /** Blames the widest object to which the record adds a column, or else the given one. */
  private Fault tooWide(Field reading, String excess) {
    Map<Field, Integer> widths = new LinkedHashMap<>();
    for (Field field : added) {
      Field parent = requireNonNull(field.parent);
      // A reject's message is stored, so it must not depend on the records that came before.
      int known = observations == null ? parent.width : parent.children().size();
      widths.put(parent, widths.getOrDefault(parent, known) + 1);
    }
    Field widest =
        widths.entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse(reading);
    String way =
        widest.parent == null
            ? "If its names are ids, put them inside one field, and pin that as a map"
            : "If the names in %s are ids, pin it: columns: {%s: map}"
                .formatted(widest.path(), Misfit.inYaml(widest.path()));
    return new Fault(Fault.Rule.TOO_LARGE, "the record would " + excess + ". " + way);
  }
}
