package dev.refinery.sql.text;

import dev.refinery.model.Place;
import dev.refinery.model.Sql;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The words of a SQL text, even of one that does not parse, by which its mistakes are placed and
 * explained.
 */
public final class SqlWords {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?:--|//)[^\\r"
              + "\\n"
              + "]*+|/\\*.*?\\*/|[Ee]'(?:[^'\\\\]++|\\\\.|'')*+'|'[^']*+'|`((?:[^`]++|``)*+)`|([\\p{L}_][\\p{L}\\p{N}_$]*+)",
          Pattern.DOTALL);
  private static final Pattern TOKEN_OR_SIGN =
      Pattern.compile(TOKEN.pattern() + "|\\S", Pattern.DOTALL);

  private static final int QUOTED = 1;
  private static final int BARE = 2;

  private SqlWords() {}

  /** In the order of their first use. */
  public static Set<String> names(String sql) {
    return tokens(sql).stream()
        .filter(Token::isName)
        .map(Token::text)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /**
   * A name, a keyword, a literal text or any other single character.
   *
   * @param text of a name, without its backticks
   */
  public record Token(String text, int start, int end, boolean isName) {}

  /** All but the comments. */
  public static List<Token> tokens(String sql) {
    return TOKEN_OR_SIGN
        .matcher(sql)
        .results()
        .filter(token -> Stream.of("--", "//", "/*").noneMatch(token.group()::startsWith))
        .map(
            token ->
                token.group(QUOTED) != null
                    ? new Token(
                        token.group(QUOTED).replace("``", "`"), token.start(), token.end(), true)
                    : new Token(
                        token.group(), token.start(), token.end(), token.group(BARE) != null))
        .toList();
  }

  /**
   * Where the first of these words that it has is written, in any letter case, or else its start.
   */
  public static Place placeOf(Sql sql, List<String> words) {
    List<Token> tokens = tokens(sql.text());
    return sql.placeOf(
        Stream.concat(
                words.stream()
                    .flatMap(
                        word ->
                            tokens.stream().filter(token -> token.text().equalsIgnoreCase(word))),
                tokens.stream())
            .findFirst()
            .map(Token::start)
            .orElse(0));
  }

  /** Where a query names one of its columns. */
  public static Place placeOfColumn(Sql sql, String column) {
    return tokens(sql.text()).stream()
        .filter(token -> token.text().equals(column))
        .findFirst()
        .map(token -> sql.placeOf(token.start()))
        .orElseGet(() -> placeOf(sql, List.of("*")));
  }

  /** Where any of these keywords stands, in any letter case. */
  public static List<MatchResult> find(String sql, Set<String> keywords) {
    return TOKEN
        .matcher(sql)
        .results()
        .filter(token -> token.group(BARE) != null)
        .filter(token -> keywords.contains(token.group(BARE).toUpperCase(Locale.ROOT)))
        .toList();
  }

  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
