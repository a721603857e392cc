package dev.refinery.consumers.files;

import dev.refinery.consumers.destination.RowComparison;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Writes CSV in which null is empty and the empty string is quoted. */
public record CsvWriter(Writer out, boolean escapeFormulas) {
  private static final CSVFormat PLAIN = CSVFormat.RFC4180;

  /** Also tells null from the empty string when it reads, and keeps a null row's blank line. */
  static final CSVFormat QUOTED = PLAIN.builder().setQuoteMode(QuoteMode.ALL_NON_NULL).get();

  /**
   * Spreadsheets can drop what cannot be seen at the start of a cell, and take the small and
   * full-width signs for the plain ones.
   */
  private static final Pattern FORMULA =
      Pattern.compile(
          "[\\t\\r]|[\\p{C}\\p{Z}\\p{Mn}\\u115F\\u1160\\u2800\\u3164\\uFFA0]*+"
              + "[-=+@\\uFE62\\uFE63\\uFE66\\uFE6B\\uFF0B\\uFF0D\\uFF1D\\uFF20]");

  public void write(List<? extends @Nullable Object> values) {
    List<@Nullable String> cells = cells(values, escapeFormulas);
    try {
      for (int i = 0; i < cells.size(); i++) {
        String cell = cells.get(i);
        ("".equals(cell) ? QUOTED : PLAIN).print(cell, out, i == 0);
      }
      PLAIN.println(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<@Nullable String> cells(
      List<? extends @Nullable Object> values, boolean escapeFormulas) {
    List<@Nullable String> cells = RowComparison.texts(values);
    for (int i = 0; escapeFormulas && i < cells.size(); i++) {
      String text = cells.get(i);
      if (text != null && !(values.get(i) instanceof Number) && FORMULA.matcher(text).lookingAt()) {
        cells.set(i, "'" + text);
      }
    }
    return cells;
  }
}
