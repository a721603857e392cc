package dev.refinery.sql.hints;

import dev.refinery.model.Spelling;
import dev.refinery.sql.session.Draft;
import dev.refinery.sql.session.SqlError;
import dev.refinery.sql.text.SqlWords;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Explains a syntax error by the small edit that gets the parser past it. */
final class SyntaxHints {
  private static final List<String> KEYWORDS =
      List.of(
          ("SELECT DISTINCT FROM WHERE GROUP ORDER PARTITION HAVING LIMIT UNION JOIN LEFT RIGHT"
                  + " INNER OUTER CROSS CASE WHEN THEN ELSE BETWEEN LIKE OVER WITH AND")
              .split(" ", -1));

  /** Some edit gets any text a token or two further. */
  private static final int TOKENS_TO_GAIN = 3;

  private record Edit(int first, int last, String text, String hint) {}

  private SyntaxHints() {}

  static Finding explain(Validator validator, Draft draft, SqlError error) {
    int at = draft.indexOf(error);
    if (draft.tokens().isEmpty()) {
      return Finding.mistake("", draft.placeOf(at), "it has only comments. It needs one SELECT.");
    }
    for (int index = at; index <= at + 1; index++) {
      if (draft.textAt(index).equals("'")) {
        return Finding.mistake(
            "",
            draft.placeOf(index),
            "syntax error: a quote up to here is never closed. Inside text, write a quote twice.");
      }
    }
    for (int index = Math.max(0, at - TOKENS_TO_GAIN); index <= at; index++) {
      Optional<String> foreign = foreign(draft, index);
      if (foreign.isPresent()) {
        return Finding.mistake("", draft.placeOf(index), "syntax error: " + foreign.get());
      }
    }
    for (Edit edit : edits(draft, at)) {
      Draft edited = draft.replace(edit.first(), edit.last(), edit.text());
      int end = edited.tokens().size() - 1;
      if (validator
          .error(edited)
          .filter(SqlError::isSyntax)
          .map(edited::indexOf)
          .filter(next -> next <= at + TOKENS_TO_GAIN || next == end)
          .isEmpty()) {
        return Finding.mistake("", draft.placeOf(edit.first()), "syntax error: " + edit.hint());
      }
    }
    return Finding.mistake("", draft.placeOf(at), error.explain(List.of()));
  }

  /** Another database's spelling that begins at this token. */
  private static Optional<String> foreign(Draft draft, int index) {
    String word = draft.textAt(index);
    String next = index + 1 < draft.tokens().size() ? draft.written(index + 1, index + 1) : "";
    if (word.equals(":") && next.equals(":")) {
      return Optional.of("there is no ::. Write CAST(x AS DATE).");
    } else if (word.equalsIgnoreCase("INTERVAL") && next.matches("'.*\\p{L}.*'")) {
      return Optional.of("an interval's unit follows the quotes, as in INTERVAL '30' DAY.");
    }
    return ForeignFunctions.hint(word)
        .filter(unused -> next.equals("(") && upper(word).startsWith("DATE"))
        .map(hint -> "there is no function %s.%s".formatted(word, hint));
  }

  /** The likeliest first. The parser may stop a token before or after the one that is wrong. */
  private static List<Edit> edits(Draft draft, int at) {
    List<Integer> around = new ArrayList<>(List.of(at, at - 1, at + 1));
    around.removeIf(index -> index < 0 || index >= draft.tokens().size());
    List<Edit> edits = new ArrayList<>();
    // An operator such as <> is two tokens.
    int quote =
        IntStream.rangeClosed(at, at + 2)
            .filter(index -> draft.textAt(index).equals("\""))
            .findFirst()
            .orElse(at);
    if (draft.textAt(quote).equals("\"")) {
      for (int end = quote + 1; end < draft.tokens().size() && edits.isEmpty(); end++) {
        if (draft.textAt(end).equals("\"")) {
          edits.add(new Edit(quote, end, "x", SqlError.QUOTES));
        }
      }
    }
    for (int index : around) {
      String next = draft.textAt(index + 1);
      if (draft.textAt(index).equals(",")
          && (next.isEmpty() || next.matches("[,)]") || KEYWORDS.contains(upper(next)))) {
        edits.add(
            new Edit(index, index, " ", "nothing follows this comma in its list. Remove it."));
      }
    }
    for (int index : around) {
      if (draft.textAt(index).equals(",")
          && (draft.textAt(index - 1) + draft.textAt(index + 1)).matches("\\d+")) {
        edits.add(
            new Edit(index, index, ".", "a number has a point before its decimals, and no comma."));
      }
    }
    around.removeIf(index -> !draft.tokens().get(index).isName());
    for (int index : around) {
      String word = draft.written(index, index);
      for (String keyword : Spelling.near(word, KEYWORDS)) {
        if (word.length() > 2 && !KEYWORDS.contains(upper(word))) {
          String hint =
              "\"%s\" is no keyword.%s"
                  .formatted(word, Spelling.didYouMean(word, List.of(keyword)));
          edits.add(new Edit(index, index, keyword, hint));
        }
      }
    }
    for (int index : around) {
      String word = draft.textAt(index);
      String hint = "%s is a keyword. As a name it needs backticks: `%<s`.".formatted(word);
      edits.add(new Edit(index, index, SqlWords.quote(word), hint));
    }
    for (int index : around.stream().sorted().toList()) {
      String word = draft.written(index, index);
      edits.add(
          new Edit(index, index, ", " + word, "a comma is missing before this, or a keyword."));
    }
    return edits;
  }

  private static String upper(String word) {
    return word.toUpperCase(Locale.ROOT);
  }
}
