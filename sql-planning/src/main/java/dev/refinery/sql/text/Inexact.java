package dev.refinery.sql.text;

import dev.refinery.model.Place;
import dev.refinery.model.Sql;
import java.util.List;

/** SQL that is valid, but that Refinery does not run. */
public final class Inexact extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final List<String> words;

  /**
   * The reason completes "The table is refused: ..." and ends with the alternative.
   *
   * @param words those that SQL may have for what is refused, the most telling first
   */
  public Inexact(String reason, String... words) {
    super(reason);
    this.words = List.of(words);
  }

  /** For a query that overflows the stack. */
  public static Inexact tooDeep() {
    return new Inexact(
        "it is nested too deeply. Write a long chain of OR as IN, or make tables of its parts.");
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  public Place placeIn(Sql sql) {
    return SqlWords.placeOf(sql, words);
  }
}
