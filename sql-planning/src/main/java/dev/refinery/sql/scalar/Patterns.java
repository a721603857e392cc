package dev.refinery.sql.scalar;

import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.SqlLikeUtils;
import org.jspecify.annotations.Nullable;

/** LIKE and regular expressions. A pattern that is none is an error, not a mismatch. */
final class Patterns {
  private Patterns() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    return switch (call.name()) {
      case "LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE" -> matches(call, args, Patterns::ofLike);
      case "SIMILAR TO", "NOT SIMILAR TO" -> matches(call, args, Patterns::ofSimilar);
      case "REGEXP" -> regex(call, args, (found, a) -> found.find());
      case "REGEXP_COUNT" -> regex(call, args, (found, a) -> (int) found.results().count());
      case "REGEXP_INSTR" ->
          regex(
              call,
              args,
              (found, a) -> found.find() ? a.text(0).codePointCount(0, found.start()) + 1 : 0);
      case "REGEXP_REPLACE" ->
          regex(call, args, (found, a) -> found.replaceAll(Matcher.quoteReplacement(a.text(2))));
      case "REGEXP_EXTRACT", "REGEXP_SUBSTR" ->
          extract(call, args, 0, (found, group) -> found.find() ? found.group(group) : null);
      case "REGEXP_EXTRACT_ALL" ->
          extract(
              call,
              args,
              1,
              (found, group) ->
                  new GenericArrayData(
                      found
                          .results()
                          .map(each -> StringData.fromString(each.group(group)))
                          .toArray()));
      default -> null;
    };
  }

  private static Eval regex(
      Call call, List<Eval> args, BiFunction<Matcher, Args, @Nullable Object> body) {
    return Args.strict(
        Args.prepared(call, args, 1, regex -> compile(regex, 0)),
        a -> {
          try {
            return body.apply(a.get(1, Pattern.class).matcher(a.text(0)), a);
          } catch (StackOverflowError e) {
            throw new RowFailure(
                "A text is too long for '%s': repeat a class, as in [ab]*, not a group"
                    .formatted(a.text(1)));
          }
        });
  }

  private static Eval extract(
      Call call, List<Eval> args, int usual, BiFunction<Matcher, Integer, @Nullable Object> body) {
    if (args.size() > 2) {
      Literal.text(call.arg(1))
          .ifPresent(
              regex ->
                  group(compile(regex, 0).matcher(""), Literal.integer(call.arg(2)).orElse(0)));
    }
    return regex(
        call,
        args,
        (found, a) ->
            body.apply(found, group(found, a.count(2, Math.min(usual, found.groupCount())))));
  }

  private static int group(Matcher matcher, long group) {
    if (group < 0 || group > matcher.groupCount()) {
      throw new RowFailure("'%s' has no group %d".formatted(matcher.pattern(), group));
    }
    return (int) group;
  }

  private static Pattern compile(String regex, int flags) {
    try {
      return Pattern.compile(regex, flags);
    } catch (PatternSyntaxException e) {
      throw new RowFailure(
          "'%s' is no regular expression: %s".formatted(regex, e.getDescription()));
    }
  }

  /** {@code toRegex} takes the pattern and its escape character, if any. */
  private static Eval matches(
      Call call, List<Eval> args, BiFunction<String, @Nullable String, String> toRegex) {
    boolean negated = call.name().startsWith("NOT");
    int flags =
        Pattern.DOTALL
            | (call.name().endsWith("ILIKE") ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0);
    String escape = args.size() > 2 ? Literal.text(call.arg(2)).orElse(null) : null;
    boolean varies = args.size() > 2 && escape == null;
    return Args.strict(
        varies
            ? args
            : Args.prepared(call, args, 1, text -> compile(toRegex.apply(text, escape), flags)),
        a -> {
          Pattern pattern =
              varies
                  ? compile(toRegex.apply(a.text(1), a.text(2)), flags)
                  : a.get(1, Pattern.class);
          return pattern.matcher(a.text(0)).matches() != negated;
        });
  }

  private static String ofSimilar(String pattern, @Nullable String escape) {
    try {
      return SqlLikeUtils.sqlToRegexSimilar(pattern, escape);
    } catch (RuntimeException e) {
      throw new RowFailure("'%s' is no pattern for SIMILAR TO".formatted(pattern));
    }
  }

  /** As in Flink, a backslash escapes unasked only in a pattern where it stands before a _. */
  private static String ofLike(String pattern, @Nullable String asked) {
    String escape = asked != null ? asked : pattern.contains("\\_") ? "\\" : "";
    if (Texts.length(escape) > 1) {
      throw new RowFailure("ESCAPE takes one character, not '%s'".formatted(escape));
    }
    List<String> pieces = new ArrayList<>();
    StringBuilder piece = new StringBuilder();
    boolean escaped = false;
    for (String each : pattern.codePoints().mapToObj(Character::toString).toList()) {
      if (!escaped && each.equals(escape)) {
        escaped = true;
      } else if (!escaped && each.equals("%")) {
        pieces.add(piece.toString());
        piece.setLength(0);
      } else {
        piece.append(!escaped && each.equals("_") ? "." : Pattern.quote(each));
        escaped = false;
      }
    }
    if (escaped) {
      throw new RowFailure("The pattern '%s' ends with its escape character".formatted(pattern));
    }
    // The first place of each inner piece is as good as any, so no other is tried.
    StringBuilder regex = new StringBuilder();
    for (int i = 0; i < pieces.size(); i++) {
      regex.append(i == 0 ? pieces.get(i) : "(?>.*?" + pieces.get(i) + ")");
    }
    return regex + (pieces.isEmpty() ? "" : ".*") + piece;
  }
}
