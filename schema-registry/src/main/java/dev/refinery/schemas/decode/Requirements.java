package dev.refinery.schemas.decode;

import dev.refinery.model.Source;
import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether the record being read has its key and its required values, by the marks on fields. */
final class Requirements {
  private final SourceFields fields;
  private long record;
  private @Nullable Fault unmet;

  Requirements(SourceFields fields) {
    this.fields = fields;
  }

  void begin(long recordSerial) {
    record = recordSerial;
    unmet = null;
  }

  /** For an object that has been read. Top-level fields that are {@code unavailable} count. */
  void check(Field parent, long object, List<String> unavailable) throws Fault {
    if (parent.parent == null) {
      for (String name : unavailable) {
        fields.named(parent, name).filledIn = object;
      }
    }
    for (Field.Requirement required : parent.requirements) {
      if (required.step().filledIn != object
          && required.literal().filledIn != object
          && unmet == null) {
        unmet =
            new Fault(
                Fault.Rule.REQUIRED,
                "column " + required.pin() + " is required, but is missing or null");
      }
    }
  }

  /** Ends a record with these values. Returns its {@link Decoded.Row#unlessDelete}. */
  Decoded.@Nullable Rejected finish(@Nullable Object[] values) throws Fault {
    if (unmet != null && !mayBeBareDelete(values)) {
      throw unmet;
    }
    for (SourceFields.KeyPart part : fields.key) {
      if (!hasValue(part.candidates())) {
        throw new Fault(Fault.Rule.NULL_KEY, "key column " + part.name() + " is missing or null");
      }
    }
    return unmet == null ? null : unmet.rejected();
  }

  /** Whether a record does delete is for SQL to say, which the job runs. */
  private boolean mayBeBareDelete(@Nullable Object[] values) {
    if (!fields.source.deletesByMark()) {
      return fields.source.deleteWhen() != null
          && !fields.order.isEmpty()
          && !hasValue(fields.order);
    }
    Field mark = fields.root.child(Source.DELETED);
    return mark.hasColumn()
        ? String.valueOf(values[mark.slot]).equalsIgnoreCase("true")
        : mark.filledIn > record;
  }

  /** For the readings of a name in the key or {@code order_by}. */
  private boolean hasValue(List<Field> readings) {
    for (Field reading : readings) {
      if (reading.keyedIn == record) {
        return true;
      }
    }
    return false;
  }
}
