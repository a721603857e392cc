package dev.refinery.tpc;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A benchmark's query, and the changes of dialect that each engine needs. */
record Query(String name, String text) {
  private static final Pattern OUTSIDE_STRINGS = Pattern.compile("([^']*)('[^']*'|$)");

  /** Spark ignores the case of names, takes these keywords for names, and has its own intervals. */
  static Query ofSpark(String name, String text) {
    String lowerCase =
        OUTSIDE_STRINGS
            .matcher(text.replaceAll("--.*", ""))
            .replaceAll(
                part ->
                    Matcher.quoteReplacement(
                        part.group(1).toLowerCase(Locale.ROOT) + part.group(2)));
    return new Query(
        name,
        lowerCase
            .replaceAll("interval (\\d+) days?", "interval '$1' day")
            .replaceAll("(?<!' )\\b(at|returns|value|year)\\b(?!\\()", "`$1`")
            .strip());
  }

  /** The name without its part: TPC-DS has four queries of two statements. */
  String number() {
    return name.replaceAll("[ab]$", "");
  }

  boolean reads(Source source) {
    return Pattern.compile("\\b" + source.name() + "\\b").matcher(text).find();
  }

  /** A table's columns need names, and different ones. */
  String forRefinery(List<String> columns) {
    boolean named =
        columns.stream().allMatch(column -> column.matches("\\w+"))
            && Set.copyOf(columns).size() == columns.size();
    return named
        ? text
        : "select * from (\n%s\n) as named (%s)".formatted(text, numbered("c", columns.size()));
  }

  /** DuckDB's cast rounds, where Spark's and Refinery's cut off. */
  String forDuckDb() {
    return text.replace('`', '"')
        .replaceAll("cast\\((\\([^()]*\\)) as int\\)", "cast(trunc$1 as int)");
  }

  /** With the ties of a last LIMIT broken as Refinery does. */
  String forDuckDb(int columns) {
    return forDuckDb()
        .replaceAll("(?s)(order by.*)(limit \\d+)$", "$1, " + numbered("", columns) + " $2");
  }

  private static String numbered(String prefix, int count) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(number -> prefix + number)
        .collect(joining(", "));
  }
}
