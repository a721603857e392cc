package dev.refinery.ingest;

import java.util.Comparator;
import java.util.List;

/** Where the header is if the file has this delimiter, and how well the rows bear that out. */
record HeaderGuess(char delimiter, List<SampleRow> rows, int index) {
  private static final int TITLES_MAX = 30;

  static final Comparator<HeaderGuess> LIKELIHOOD =
      Comparator.comparing(HeaderGuess::splits)
          .thenComparing(HeaderGuess::fitsRowsBelow)
          .thenComparing(guess -> !guess.header().hasQuote())
          .thenComparing(guess -> -guess.header().position())
          .thenComparing(guess -> !guess.header().spaced())
          .thenComparing(guess -> guess.header().extent());

  /**
   * The first row, unless the top rows are clearly titles. In doubt they are kept: rows that do not
   * fit their header are reported, but a row taken for a title would be lost.
   */
  static HeaderGuess belowTitles(char delimiter, List<SampleRow> rows) {
    for (int index = Math.min(TITLES_MAX, rows.size() - 1); index > 0; index--) {
      HeaderGuess guess = new HeaderGuess(delimiter, rows, index);
      if (guess.followsTitles()) {
        return guess;
      }
    }
    return new HeaderGuess(delimiter, rows, 0);
  }

  SampleRow header() {
    return rows.get(index);
  }

  boolean splits() {
    return header().cells().size() > 1;
  }

  /** Whether most rows have several cells, whatever the header has. */
  boolean splitsRowsBelow() {
    return 2 * below().stream().filter(row -> row.extent() > 1).count() > below().size();
  }

  /** Most cells are enough, since a quoted one often follows its delimiter directly. */
  boolean padded() {
    List<String> cells =
        below().stream()
            .flatMap(row -> row.cells().stream().skip(1))
            .filter(cell -> !cell.isEmpty())
            .toList();
    return delimiter != '\t'
        && header().spaced()
        && 2 * cells.stream().filter(cell -> cell.startsWith(" ")).count() > cells.size();
  }

  /**
   * How many rows above a single column may be titles, but may also be its header and values: a
   * phrase with an empty row below it, or comments.
   */
  int doubtfulTitles() {
    if (index > 0 || rows.stream().anyMatch(row -> row.extent() > 1)) {
      return 0;
    }
    int comments = (int) rows.stream().takeWhile(SampleRow::isComment).count();
    if (comments > 0) {
      return comments < rows.size() ? comments : 0;
    }
    boolean setOff =
        rows.size() > 2
            && rows.get(1).afterGap()
            && !rows.get(1).hasNumberOrDate()
            && rows.stream().skip(2).noneMatch(SampleRow::afterGap);
    return setOff && header().hasSeveralWords() ? 1 : 0;
  }

  private boolean fitsRowsBelow() {
    int columns = header().extent();
    return below().isEmpty()
        || (below().get(0).fits(columns)
            && 2 * below().stream().filter(row -> row.fits(columns)).count() >= below().size());
  }

  private List<SampleRow> below() {
    return rows.subList(index + 1, rows.size());
  }

  private boolean followsTitles() {
    if (header().hasNumberOrDate() || !fitsRowsBelow()) {
      return false;
    }
    List<SampleRow> above = rows.subList(0, index);
    boolean figuresBelow =
        !below().isEmpty() && below().stream().allMatch(SampleRow::hasNumberOrDate);
    if (header().extent() == 1) {
      return header().afterGap()
          && figuresBelow
          && above.stream().allMatch(row -> row.extent() == 1 && row.hasSeveralWords());
    }
    // Without one of these signs, the file may be a single column whose values hold the delimiter.
    boolean signOfTitle =
        header().afterGap()
            || (figuresBelow && !header().spaced())
            || rows.get(0).cells().size() == header().cells().size()
            || (rows.get(0).hasSeveralWords() && !below().isEmpty() && !header().spaced());
    return signOfTitle && above.stream().allMatch(this::isTitle);
  }

  private boolean isTitle(SampleRow row) {
    SampleRow header = header();
    if (row.filled() == 1) {
      // ",name" is a header whose first column has no name.
      return row.extent() == 1 || header.filled() > 2;
    }
    boolean sentence = row.spaced() && !header.spaced();
    boolean narrower = row.extent() < header.extent();
    return header.afterGap() ? narrower || sentence : narrower && sentence;
  }
}
