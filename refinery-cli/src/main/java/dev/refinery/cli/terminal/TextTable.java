package dev.refinery.cli.terminal;

import com.google.common.base.Strings;
import dev.refinery.model.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntPredicate;

/** Rows of text in aligned columns. */
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();
  private final IntPredicate rightAligned;

  public TextTable(List<String> header, IntPredicate rightAligned) {
    this.rightAligned = rightAligned;
    add(header);
  }

  /** Control characters are shown as escapes, so that data cannot steer the terminal. */
  public void add(List<String> cells) {
    rows.add(cells.stream().map(Printable::of).toList());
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
}
