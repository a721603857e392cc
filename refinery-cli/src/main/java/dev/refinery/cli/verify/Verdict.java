package dev.refinery.cli.verify;

import java.util.List;

/** The outcome of one check, in a line that starts with what was checked. */
public record Verdict(boolean agrees, String text) {

  /** One for each difference, or else one with {@code agreement}. */
  static List<Verdict> of(List<String> differences, String agreement) {
    return differences.isEmpty()
        ? List.of(new Verdict(true, agreement))
        : differences.stream().map(difference -> new Verdict(false, difference)).toList();
  }
}
