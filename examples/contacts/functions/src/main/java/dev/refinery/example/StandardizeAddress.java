package dev.refinery.example;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/** A street address in capitals, with common words abbreviated and no punctuation; null if none. */
public final class StandardizeAddress extends ScalarFunction {
  private static final long serialVersionUID = 1L;
  private static final Pattern SEPARATOR = Pattern.compile("(?U)[\\s,.]+");
  private static final Map<String, String> ABBREVIATIONS =
      Map.of(
          "STREET", "ST",
          "AVENUE", "AVE",
          "ROAD", "RD",
          "LANE", "LN",
          "APARTMENT", "APT",
          "SUITE", "STE",
          "NORTH", "N",
          "SOUTH", "S",
          "EAST", "E",
          "WEST", "W");

  public @Nullable String eval(@Nullable String address) {
    if (address == null) {
      return null;
    }
    String standard =
        SEPARATOR
            .splitAsStream(address.toUpperCase(Locale.ROOT))
            .filter(word -> !word.isEmpty())
            .map(word -> ABBREVIATIONS.getOrDefault(word, word))
            .collect(joining(" "));
    return standard.isEmpty() ? null : standard;
  }
}
