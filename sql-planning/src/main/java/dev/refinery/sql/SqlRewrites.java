package dev.refinery.sql;

import com.google.common.collect.Lists;
import dev.refinery.sql.functions.EveryElement;
import dev.refinery.sql.functions.ExactAggregate;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;

/**
 * Puts Refinery's functions into valid SQL. Each of them takes only the types that need it, so the
 * validator tells where it belongs.
 */
final class SqlRewrites {
  private final TableEnvironment tables;

  SqlRewrites(TableEnvironment tables) {
    this.tables = tables;
  }

  /** For sums and averages of doubles. */
  String withExactSums(String sql) {
    return rewrite(
        sql,
        Set.of("SUM", "AVG"),
        (text, word) ->
            text.substring(0, word.start())
                + (word.group().equalsIgnoreCase("SUM") ? ExactAggregate.SUM : ExactAggregate.AVG)
                + text.substring(word.end()));
  }

  /** For UNNEST of arrays of structs. */
  String withEveryElement(String sql) {
    return rewrite(
        sql,
        Set.of("UNNEST"),
        (text, word) -> {
          int end = SqlWords.endOfArguments(text, word.end());
          return "%s(%s%s)%s"
              .formatted(
                  text.substring(0, word.end()),
                  EveryElement.NAME,
                  text.substring(word.end(), end),
                  text.substring(end));
        });
  }

  private String rewrite(
      String sql, Set<String> keywords, BiFunction<String, MatchResult, String> edit) {
    String rewritten = sql;
    for (MatchResult word : Lists.reverse(SqlWords.find(sql, keywords))) {
      String candidate = edit.apply(rewritten, word);
      if (isValid(candidate)) {
        rewritten = candidate;
      }
    }
    return rewritten;
  }

  private boolean isValid(String sql) {
    try {
      tables.sqlQuery(sql);
      return true;
    } catch (ValidationException | SqlParserException e) {
      return false;
    }
  }
}
