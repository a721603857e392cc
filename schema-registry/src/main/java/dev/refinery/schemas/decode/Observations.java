package dev.refinery.schemas.decode;

import dev.refinery.schemas.fields.Evidence;
import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.SourceFields;
import java.util.ArrayList;
import java.util.List;

/** Holds back what a record says about its fields until the record is known to be accepted. */
public final class Observations {
  private final SourceFields fields;
  private final List<Field> changed = new ArrayList<>();
  private boolean full;
  private boolean accepted;

  public Observations(SourceFields fields) {
    this.fields = fields;
  }

  @SuppressWarnings("ReferenceEquality") // Evidence returns itself when nothing is new.
  void note(Field field, Evidence evidence) {
    if (evidence != field.tentative) {
      changed.add(field);
      field.tentative = evidence;
    }
  }

  /**
   * A record was refused for its number of columns. From now on no struct may turn into text, for
   * that would free columns and the refused record would be outgrown after all.
   */
  void markFull() {
    full = true;
  }

  /** A tombstone's bare key has to fit whichever reading of a dotted name gets the column. */
  public void shareKeyEvidence() {
    for (SourceFields.KeyPart part : fields.key) {
      for (Field reading : part.candidates()) {
        for (Field other : part.candidates()) {
          note(other, other.tentative.withValue(reading.tentative.kinds(), 0, false));
        }
      }
    }
  }

  boolean hasNews() {
    return !changed.isEmpty();
  }

  /** The record was read to its end, so what it says counts. */
  void accept() {
    accepted = true;
  }

  public void finishRecord() {
    boolean counts = accepted;
    accepted = false;
    if (changed.isEmpty()) {
      return;
    }
    boolean keep = counts && !(full && changed.stream().anyMatch(Observations::dissolvesStruct));
    for (Field field : changed) {
      field.evidence = keep ? field.tentative : field.evidence;
      field.tentative = field.evidence;
    }
    if (keep && changed.stream().anyMatch(field -> field.evidence.valued())) {
      fields.recount();
    }
    changed.clear();
  }

  private static boolean dissolvesStruct(Field field) {
    return field.counted
        && field.type == null
        && field.evidence.type().kind().holdsFields()
        && !field.tentative.type().kind().holdsFields();
  }
}
