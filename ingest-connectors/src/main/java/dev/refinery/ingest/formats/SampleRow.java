package dev.refinery.ingest.formats;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * A row from the start of a CSV file, as one delimiter would split it.
 *
 * @param position of its first character
 * @param afterGap whether an empty row comes before it
 */
record SampleRow(List<String> cells, int position, boolean afterGap) {
  private static final int ROWS_MAX = 60;
  private static final Pattern COMMENT = Pattern.compile("# (?!of )|```|\\p{L}[\\p{L} ]*: \\S");
  private static final Pattern NUMBER_OR_DATE =
      Pattern.compile("[-+]?[0-9][-+0-9.,:/ TZ]*", Pattern.CASE_INSENSITIVE);
  private static final Pattern PERIOD =
      Pattern.compile(
          "(?:19|20)\\d\\d(?:[-/]\\d{1,4}|[-/.]\\d\\d?[-/.]\\d\\d?(?:[ T]00:00:00)?)?"
              + "|\\d\\d?/\\d{4}|\\d\\d?[-/.]\\d\\d?[-/.](?:\\d\\d){1,2}");

  /** The first rows that are not empty. Quotes are read leniently, since titles are free text. */
  static List<SampleRow> split(String sample, char delimiter) {
    CSVFormat lenient =
        CsvLayout.plainFormat(delimiter).setTrailingData(true).setLenientEof(true).get();
    List<SampleRow> rows = new ArrayList<>();
    try (CSVParser parser = CSVParser.parse(sample, lenient)) {
      boolean gap = false;
      for (CSVRecord record : parser) {
        SampleRow row = new SampleRow(record.toList(), (int) record.getCharacterPosition(), gap);
        gap = row.filled() == 0;
        if (!gap && rows.add(row) && rows.size() == ROWS_MAX) {
          break;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  int linesAbove(String sample) {
    return (int) sample.substring(0, position).lines().count();
  }

  long filled() {
    return cells.stream().filter(cell -> !cell.isBlank()).count();
  }

  /** The number of cells up to the last one that is filled. */
  int extent() {
    int extent = cells.size();
    while (extent > 0 && cells.get(extent - 1).isBlank()) {
      extent--;
    }
    return extent;
  }

  boolean fits(int columns) {
    return extent() <= columns && columns <= cells.size();
  }

  /** Also if it lacks some last fields, as {@link ShortRows} may. */
  boolean mayFit(int columns) {
    return extent() <= columns && 2 * cells.size() > columns;
  }

  /** Whether a space follows each delimiter, as in a sentence. */
  boolean spaced() {
    return extent() > 1
        && cells.subList(1, extent()).stream()
            .allMatch(cell -> cell.isEmpty() || cell.startsWith(" "));
  }

  boolean isComment() {
    return COMMENT.matcher(cells.get(0)).lookingAt();
  }

  boolean hasSeveralWords() {
    return cells.get(0).strip().contains(" ");
  }

  /** Whether a quote is left in a cell, as happens when the wrong delimiter splits quoted text. */
  boolean hasQuote() {
    return cells.stream().anyMatch(cell -> cell.contains("\""));
  }

  boolean hasNumberOrDate() {
    return cells.stream().anyMatch(SampleRow::isNumberOrDate);
  }

  /** How many years or dates it has; none if one is repeated, or beside another figure. */
  int periods() {
    List<String> figures =
        cells.stream().filter(SampleRow::isNumberOrDate).map(String::strip).toList();
    return figures.stream().distinct().filter(PERIOD.asMatchPredicate()).count() == figures.size()
        ? figures.size()
        : 0;
  }

  /** Stripped, and empty past the row's end. */
  String cell(int column) {
    return column < cells.size() ? cells.get(column).strip() : "";
  }

  static boolean isNumberOrDate(String cell) {
    return NUMBER_OR_DATE.matcher(cell.strip()).matches();
  }
}
