package dev.refinery.sql.text;

import dev.refinery.model.Place;
import dev.refinery.model.Sql;
import java.util.List;

/** SQL that is valid, but whose table could differ from the batch answer. */
public final class Inexact extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final List<String> words;

  /**
   * The reason completes "The table cannot be kept exact: ..." and ends with the alternative.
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

  /** The same with more to say. */
  public Inexact plus(String sentence) {
    return new Inexact(reason() + " " + sentence, words.toArray(String[]::new));
  }

  public Place placeIn(Sql sql) {
    return SqlWords.placeOf(sql, words);
  }
}
