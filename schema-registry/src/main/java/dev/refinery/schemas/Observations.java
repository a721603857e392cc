package dev.refinery.schemas;

import java.util.ArrayList;
import java.util.List;

/** Holds back what a record says about its fields until the record is known to be accepted. */
final class Observations {
  private final SourceFields fields;
  private final List<Field> changed = new ArrayList<>();
  private boolean full;

  Observations(SourceFields fields) {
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

  void finishRecord(boolean accepted) {
    if (changed.isEmpty()) {
      return;
    }
    boolean keep = accepted && !(full && changed.stream().anyMatch(Observations::dissolvesStruct));
    for (Field field : changed) {
      field.evidence = keep ? field.tentative : field.evidence;
      field.tentative = field.evidence;
    }
    changed.clear();
    if (keep) {
      fields.recount();
    }
  }

  private static boolean dissolvesStruct(Field field) {
    return field.counted
        && field.inferredType().kind() == Kind.STRUCT
        && !field.tentative.allowsStruct();
  }
}
