package dev.refinery.ingest.formats;

import java.util.regex.Pattern;

/** The row of units that some tables have below their header. */
final class UnitsRow {
  private static final Pattern BRACKETED =
      Pattern.compile("\\([^()0-9][^()]{0,19}\\)|\\[[^\\[\\]0-9][^\\[\\]]{0,19}]");
  private static final Pattern UNIT =
      Pattern.compile(
          "(?:%|‰|°[CF]?|\\p{Sc}|EUR|USD|GBP|CHF|JPY|pcs|min|h|t|lbs?|oz|ft|ppm|bar"
              + "|[kMGcmµ]?(?:m[23²³]?|g|[lL]|s|Wh?|V|A|Hz|Pa|J|N|B))(?:/\\p{L}{1,4}[23²³]?)?");

  private UnitsRow() {}

  /**
   * Whether the first row holds only units and words in brackets, with an unmistakable unit above a
   * number. A bare letter, or a bare word in a table of one column, could well be data.
   */
  static boolean isOne(String[] first, String[] second) {
    boolean certain = false;
    for (int column = 0; column < first.length; column++) {
      String cell = first[column].strip();
      // A dash stands for no unit.
      if (cell.isEmpty() || cell.equals("-")) {
        continue;
      }
      boolean number = column < second.length && SampleRow.isNumberOrDate(second[column]);
      if (BRACKETED.matcher(cell).matches()) {
        certain |= number && UNIT.matcher(cell.substring(1, cell.length() - 1)).matches();
      } else if (number && UNIT.matcher(cell).matches()) {
        certain |= first.length > 1 && (cell.length() > 1 || !Character.isLetter(cell.charAt(0)));
      } else {
        return false;
      }
    }
    return certain;
  }
}
