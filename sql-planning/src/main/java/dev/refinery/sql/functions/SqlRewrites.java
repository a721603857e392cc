package dev.refinery.sql.functions;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.refinery.sql.text.SqlWords;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;

/**
 * Puts Refinery's functions into valid SQL. Each of them takes only the types that need it, so the
 * validator tells where it belongs.
 */
public final class SqlRewrites {
  private final Consumer<String> validator;

  public SqlRewrites(Consumer<String> validator) {
    this.validator = validator;
  }

  /** For the calls that Flink gets wrong in batch too. */
  public String corrected(String sql) {
    return withCalendarParts(withEveryElement(sql));
  }

  /** For sums and averages of doubles. */
  public String withExactSums(String sql) {
    return rewrite(
        sql,
        Set.of("SUM", "AVG"),
        (text, word) ->
            text.substring(0, word.start())
                + (word.group().equalsIgnoreCase("SUM") ? ExactAggregate.SUM : ExactAggregate.AVG)
                + text.substring(word.end()));
  }

  /** For UNNEST of arrays of structs. */
  private String withEveryElement(String sql) {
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

  /** For the days and times of timestamps. A value and its copy in GROUP BY change together. */
  private String withCalendarParts(String sql) {
    List<CalendarCall> wrapped = new ArrayList<>();
    for (Collection<CalendarCall> alike :
        Multimaps.index(CalendarCall.findIn(sql), call -> call.likeness(sql)).asMap().values()) {
      if (!addIfValid(sql, wrapped, alike) && alike.size() > 1) {
        // One name can be a date in one subquery and a timestamp in another.
        alike.forEach(call -> addIfValid(sql, wrapped, List.of(call)));
      }
    }
    return CalendarCall.wrap(sql, wrapped);
  }

  private boolean addIfValid(
      String sql, List<CalendarCall> wrapped, Collection<CalendarCall> more) {
    List<CalendarCall> all = new ArrayList<>(wrapped);
    all.addAll(more);
    return isValid(CalendarCall.wrap(sql, all)) && wrapped.addAll(more);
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
      validator.accept(sql);
      return true;
    } catch (ValidationException | SqlParserException e) {
      return false;
    }
  }
}
