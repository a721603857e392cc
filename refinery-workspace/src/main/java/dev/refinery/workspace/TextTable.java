package dev.refinery.workspace;

import com.google.common.base.Strings;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rows of text in aligned columns. */
public final class TextTable {
  /** Controls, what breaks a line or turns the direction of text, and what is no character. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cs}\\u2028-\\u202e\\u2066-\\u2069\\ufeff\\ufffe\\uffff]");

  private final List<List<String>> rows = new ArrayList<>();
  private final IntPredicate rightAligned;

  public TextTable(List<String> header, IntPredicate rightAligned) {
    this.rightAligned = rightAligned;
    add(header);
  }

  /** Control characters are shown as escapes, so that data cannot steer the terminal. */
  public void add(List<String> cells) {
    rows.add(cells.stream().map(TextTable::printable).toList());
  }

  public int size() {
    return rows.size() - 1;
  }

  public void print(PrintWriter out) {
    int[] widths = new int[rows.get(0).size()];
    rows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    for (List<String> row : rows) {
      StringJoiner line = new StringJoiner("  ");
      for (int i = 0; i < widths.length; i++) {
        String cell = row.get(i);
        line.add(
            rightAligned.test(i)
                ? Strings.padStart(cell, widths[i], ' ')
                : Strings.padEnd(cell, widths[i], ' '));
      }
      out.println(line.toString().stripTrailing());
    }
  }

  /** One line, with escapes for the characters that a terminal would obey. YAML reads them back. */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(escape(found.group().charAt(0))));
  }

  private static String escape(char c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\t' -> "\\t";
      default -> "\\u%04x".formatted((int) c);
    };
  }
}
