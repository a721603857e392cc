package dev.refinery.ingest.formats;

import dev.refinery.schemas.values.MissingMarks;
import dev.refinery.schemas.values.WrittenDate;
import java.util.regex.Pattern;

/** What a cell looks like, in any spelling. Rows are compared by it before columns have types. */
enum CellShape {
  MISSING,
  NUMBER,
  DATE,
  TIME,
  BOOLEAN,
  /** Of mail or of the web, or a UUID. */
  ADDRESS,
  TEXT;

  private static final int CHARS_MAX = 300;
  private static final Pattern NUMBERS =
      Pattern.compile("[-+−(]?\\p{Sc}?\\h?-?\\.?\\d[\\d.,'’\\h]*(?:[eE][-+]?\\d+)?[\\p{Sc}%)]?");
  private static final Pattern DATES =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\d(?:[ T]\\d.*)?|\\d\\d?([-/.])(?:\\d\\d?|\\p{L}{3})\\1\\d\\d(?:"
              + " \\d.*)?");
  private static final Pattern TIMES = Pattern.compile("(?i)\\d\\d?:\\d\\d[\\d:.]*(?: ?[AP]M)?");
  private static final Pattern ADDRESSES =
      Pattern.compile(
          "[^@\\s]+@[^@\\s]+\\.\\p{L}+|https?://\\S+|\\p{XDigit}{8}-[-\\p{XDigit}]{27}");

  static CellShape of(String written) {
    String cell = written.strip();
    if (MissingMarks.isOne(cell)) {
      return MISSING;
    } else if (cell.length() > CHARS_MAX) {
      return TEXT;
    } else if (DATES.matcher(cell).matches() || WrittenDate.of(cell) != null) {
      return DATE;
    } else if (NUMBERS.matcher(cell).matches()) {
      return NUMBER;
    } else if (TIMES.matcher(cell).matches()) {
      return TIME;
    } else if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
      return BOOLEAN;
    }
    return ADDRESSES.matcher(cell).matches() ? ADDRESS : TEXT;
  }

  /** Whether it has a form that a name or a remark would not have. */
  boolean isValue() {
    return this != MISSING && this != TEXT;
  }
}
