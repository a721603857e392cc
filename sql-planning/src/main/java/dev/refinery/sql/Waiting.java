package dev.refinery.sql;

import dev.refinery.model.Place;
import dev.refinery.model.Spelling;
import java.io.Serializable;
import java.util.Collection;

/**
 * A table that cannot be built until a source has shown a column.
 *
 * @param reason completes the sentence "The table waits for ..."
 * @param empty whether it is a source that has had no record, and so is known to have no rows
 */
public record Waiting(String table, String reason, boolean empty) implements Serializable {

  public Waiting(String table, String reason) {
    this(table, reason, false);
  }

  public Waiting asEmpty() {
    return new Waiting(table, reason, true);
  }

  static Waiting forTable(String table, String other) {
    return new Waiting(table, other + ", which is waiting too.");
  }

  public static Waiting forColumn(
      String table, Place place, String column, Collection<String> known) {
    return new Waiting(
        table,
        ("the column \"%s\" (%s), which no record has had yet.%s If the name is right, pin its"
                + " type under the source's `columns`.")
            .formatted(column, place, Spelling.didYouMean(column, known)));
  }

  /** SQL does not tell a struct that is yet to come from a mistaken alias. */
  static Waiting forStruct(String table, Place place, String name, Collection<String> known) {
    if (known.contains(name)) {
      return new Waiting(
          table,
          ("a struct \"%s\" (%s), but that column has no fields. If it holds JSON text, read it"
                  + " with JSON_VALUE, or remove its pin.")
              .formatted(name, place));
    }
    return new Waiting(
        table,
        "\"%s\" (%s): no table or alias is called that, and no record has had a struct of that name.%s Correct the name, or pin the struct's field under the source's `columns`."
            .formatted(name, place, Spelling.didYouMean(name, known)));
  }

  static Waiting forOnlyField(String table, Place place, String field) {
    return new Waiting(
        table,
        "the column \"%s\" (%s). Where a struct has just one field, UNNEST gives it the alias as its name. Name it yourself: UNNEST(...) AS t (%s)."
            .formatted(field, place, field));
  }
}
