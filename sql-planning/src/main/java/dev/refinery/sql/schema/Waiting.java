package dev.refinery.sql.schema;

import dev.refinery.model.Place;
import dev.refinery.model.Problem;
import dev.refinery.model.Spelling;
import dev.refinery.model.yaml.ProblemPrinter;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table that cannot be built until a source has shown a column.
 *
 * @param reason completes the sentence "The table waits for ..."
 * @param empty whether it is a source that has had no record, and so is known to have no rows
 * @param causes where it names something that is missing; none if only another table does
 */
public record Waiting(String table, String reason, boolean empty, List<Problem> causes)
    implements Serializable {

  public Waiting(String table, String reason) {
    this(table, reason, false, List.of());
  }

  public Waiting asEmpty() {
    return new Waiting(table, reason, true, causes);
  }

  /** With the other's causes too. */
  public Waiting and(Waiting other) {
    return new Waiting(
        table, reason, empty, Stream.concat(causes.stream(), other.causes.stream()).toList());
  }

  /** Before a source's first row most names are missing. Only a near miss is worth showing. */
  public Waiting overUnseen() {
    return new Waiting(
        table,
        reason,
        empty,
        causes.stream().filter(cause -> Spelling.offersName(cause.message())).toList());
  }

  public String sentence() {
    return table + " waits for " + reason;
  }

  /** What to tell the user: each cause with its line, or else the reason. */
  public List<String> messages(ProblemPrinter printer) {
    return causes.isEmpty() ? List.of(sentence()) : causes.stream().map(printer::show).toList();
  }

  public static Waiting forTable(String table, String other) {
    return new Waiting(table, other + ", which is waiting too.");
  }

  /** For a table with a mistake, which those that read it must not be blamed for. */
  public static Waiting forMistake(String table) {
    return new Waiting(table, "a mistake to be put right.");
  }

  public static Waiting forColumn(
      String table, Place place, String column, Collection<String> known) {
    return at(
        table,
        place,
        "the column \"" + column + "\"",
        ", which no record has had yet.%s If the name is right, pin its type under the source's `columns`."
            .formatted(Spelling.didYouMean(column, known)));
  }

  public static Waiting forStruct(String table, Place place, String name, Optional<String> meant) {
    return at(
        table,
        place,
        "\"" + name + "\"",
        ": no table or alias is called that, and no record has had a struct of that name.%s Correct the name, or pin the struct's field under the source's `columns`."
            .formatted(Spelling.offer(meant)));
  }

  public static Waiting forOnlyField(String table, Place place, String field) {
    return at(
        table,
        place,
        "the column \"" + field + "\"",
        ". Where a struct has just one field, UNNEST gives it the alias as its name. Name it yourself: UNNEST(...) AS t (%s)."
            .formatted(field));
  }

  private static Waiting at(String table, Place place, String what, String rest) {
    return new Waiting(
        table,
        what + " (" + place + ")" + rest,
        false,
        List.of(new Problem(place, table + " waits for " + what + rest)));
  }
}
