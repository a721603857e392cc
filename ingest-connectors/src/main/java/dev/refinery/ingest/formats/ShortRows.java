package dev.refinery.ingest.formats;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells a row that only lacks its last fields from a footer, or from one with a gap elsewhere. */
final class ShortRows {
  private static final Pattern FOOTER =
      Pattern.compile(
          "(?i)[#*©(]|--|==|.*:(?: |$)|(?:\\d+ )?(?:rows?|records?|lines|count|page|sources?|notes?"
              + "|generated|exported|created|printed|report|copyright|confidential|end|eof|trailer"
              + "|footer|prepared|updated|as of|disclaimer|totals?|sum|average|mean)\\b");

  /** For each column, the shapes that the whole rows have there. */
  private final List<Set<CellShape>> shapes = new ArrayList<>();

  private long lastWholeLine;

  /** Takes each whole row of the file, before any short one is judged. */
  void add(CsvRow whole) {
    lastWholeLine = whole.line();
    for (int column = 0; column < whole.header().size(); column++) {
      if (column == shapes.size()) {
        shapes.add(EnumSet.noneOf(CellShape.class));
      }
      CellShape shape = whole.shape(column);
      if (shape != CellShape.MISSING) {
        shapes.get(column).add(shape);
      }
    }
  }

  /** Whether it has over half of the fields, and is not just where the writing has stopped. */
  static boolean isCandidate(CsvRow row) {
    int fields = row.fields().length;
    return fields < row.header().size() && 2 * fields > row.header().size() && row.ended();
  }

  /** For a {@link #isCandidate candidate}. */
  boolean admits(CsvRow row) {
    String label = row.label();
    boolean atEnd = row.line() > lastWholeLine;
    if (TotalsRow.isLabel(label)
        || (atEnd && (row.lastGap() > lastWholeLine || FOOTER.matcher(label).lookingAt()))) {
      return false;
    }
    for (int column = 0; column < Math.min(row.fields().length, shapes.size()); column++) {
      if (!fits(row.shape(column), column)) {
        return false;
      }
    }
    return true;
  }

  /** Text holds anything, but a value that a later column would hold has rather slipped from it. */
  private boolean fits(CellShape shape, int column) {
    Set<CellShape> others = shapes.get(column);
    if (shape == CellShape.MISSING || others.contains(shape)) {
      return true;
    }
    return (others.isEmpty() || others.contains(CellShape.TEXT))
        && (!shape.isValue()
            || shapes.stream().skip(column + 1L).noneMatch(later -> later.contains(shape)));
  }
}
