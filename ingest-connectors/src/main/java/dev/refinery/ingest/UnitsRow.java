package dev.refinery.ingest;

import java.util.regex.Pattern;

/** The row of units that some tables have below their header. */
final class UnitsRow {
  private static final Pattern UNIT =
      Pattern.compile(
          "\\([^()0-9][^()]{0,19}\\)|\\[[^\\[\\]0-9][^\\[\\]]{0,19}]"
              + "|(?:%|‰|°[CF]?|\\p{Sc}|EUR|USD|GBP|CHF|JPY|pcs|min|h|t|lbs?|oz|ft|ppm|bar"
              + "|[kMGcmµ]?(?:m[23²³]?|g|[lL]|s|Wh?|V|A|Hz|Pa|J|N|B))(?:/\\p{L}{1,4}[23²³]?)?");

  private UnitsRow() {}

  /** Whether the first row holds nothing but units, and the second has numbers under them. */
  static boolean isOne(String[] first, String[] second) {
    boolean aboveNumber = false;
    for (int column = 0; column < first.length; column++) {
      String unit = first[column].strip();
      if (unit.isEmpty()) {
        continue;
      }
      boolean number = column < second.length && SampleRow.isNumberOrDate(second[column]);
      if (!UNIT.matcher(unit).matches() || !(number || unit.endsWith(")") || unit.endsWith("]"))) {
        return false;
      }
      aboveNumber |= number;
    }
    return aboveNumber;
  }
}
