package dev.refinery.sql.hints;

import dev.refinery.sql.session.Draft;
import dev.refinery.sql.text.SqlWords;
import java.util.Optional;
import java.util.Set;

/** A column's name that SQL takes for several tokens, as it does {@code Order-No}. */
record UnquotedName(int first, int last, String name) {
  private static final int TOKENS_MAX = 10;

  /** The one that has the token at this index, or stands beside it. */
  static Optional<UnquotedName> near(int at, Draft draft, Set<String> columns) {
    for (int first = Math.max(0, at - TOKENS_MAX); first <= at + 1; first++) {
      int end = Math.min(first + TOKENS_MAX, draft.tokens().size());
      for (int last = end - 1; last > first && last >= at - 1; last--) {
        if (columns.contains(draft.written(first, last))) {
          return Optional.of(new UnquotedName(first, last, draft.written(first, last)));
        }
      }
    }
    return Optional.empty();
  }

  String sentence() {
    return "the name %s needs backticks: %s.".formatted(name, SqlWords.quote(name));
  }

  Draft quotedIn(Draft draft) {
    return draft.replace(first, last, SqlWords.quote(name));
  }
}
