package dev.refinery.ingest.formats;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where the header is if the file has this delimiter, and how well the rows bear that out. */
record HeaderGuess(char delimiter, List<SampleRow> rows, int index) {
  private static final int TITLES_MAX = 30;
  private static final Pattern NO_VALUE = Pattern.compile("(?i)\\P{L}*|#?n/?a|nan|null|none");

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
    return mostBelow(row -> row.extent() > 1);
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
   * How many of the first columns may have values without a name. None if the gaps in the header
   * may be those of a title, or of headings that span several columns.
   *
   * @param certain whether the project says that this row is the header
   */
  int nameableColumns(boolean certain) {
    SampleRow header = header();
    int width = header.cells().size();
    long unnamed =
        IntStream.range(0, width)
            .filter(column -> header.cell(column).isEmpty())
            .filter(column -> below().stream().anyMatch(row -> !row.cell(column).isEmpty()))
            .count();
    boolean onlyFirst = header.cell(0).isEmpty() && header.filled() == width - 1;
    if (unnamed > header.filled()
        || (!certain
            && later().limit(onlyFirst ? 1 : TITLES_MAX).anyMatch(HeaderGuess::headsFigures))) {
      return 0;
    }
    // After the last name, a value may also have been pushed there by a delimiter in another.
    boolean toTheEnd =
        header.filled() > 1
            && below().stream().allMatch(row -> row.cells().size() >= width)
            && (certain || mostBelow(SampleRow::hasNumberOrDate));
    return toTheEnd ? width : header.extent();
  }

  /**
   * The index of a later row that may be the header just as well, or else 0. It follows an empty
   * row and heads figures, or all the figures start below it; or, in a single column, it follows
   * comments or a phrase that is set off.
   */
  int rival() {
    if (index > 0 || rows.stream().anyMatch(row -> row.extent() > 1)) {
      return later()
          .filter(guess -> guess.header().afterGap() ? guess.headsFigures() : guess.startsFigures())
          .filter(guess -> !guess.below().get(0).afterGap())
          .mapToInt(HeaderGuess::index)
          .findFirst()
          .orElse(0);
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

  private Stream<HeaderGuess> later() {
    return IntStream.range(index + 1, Math.min(TITLES_MAX + 1, rows.size()))
        .mapToObj(row -> new HeaderGuess(delimiter, rows, row));
  }

  /**
   * Whether it has years or dates above other figures, or only words, one of them above figures.
   */
  private boolean headsFigures() {
    if (header().hasNumberOrDate()) {
      return header().periods() > 1
          && mostBelow(row -> row.hasNumberOrDate() && row.periods() == 0)
          && rows.subList(0, index).stream()
              .skip(1)
              .noneMatch(row -> SampleRow.isNumberOrDate(row.cell(header().extent() - 1)));
    }
    return header().filled() > 1
        && IntStream.range(0, header().extent()).anyMatch(this::namesFigures);
  }

  /** Whether it has different words above several columns of figures that begin only below it. */
  private boolean startsFigures() {
    int[] columns =
        IntStream.range(0, header().extent())
            .filter(column -> mostBelow(row -> SampleRow.isNumberOrDate(row.cell(column))))
            .toArray();
    return IntStream.of(columns).mapToObj(header()::cell).distinct().count() > 1
        && header().filled() == header().extent()
        && IntStream.of(columns).allMatch(this::namesFigures)
        && IntStream.of(columns)
            .allMatch(column -> CellShape.of(header().cell(column)) == CellShape.TEXT)
        && !UnitsRow.isOne(cellsOf(header()), cellsOf(below().get(0)))
        && rows.subList(0, index).stream()
            .noneMatch(
                row ->
                    IntStream.of(columns)
                        .allMatch(column -> SampleRow.isNumberOrDate(row.cell(column))));
  }

  private static String[] cellsOf(SampleRow row) {
    return row.cells().toArray(String[]::new);
  }

  private boolean namesFigures(int column) {
    String name = header().cell(column);
    return !NO_VALUE.matcher(name).matches()
        && rows.stream().filter(row -> row.cell(column).equals(name)).count() == 1
        && mostBelow(row -> SampleRow.isNumberOrDate(row.cell(column)));
  }

  private boolean mostBelow(Predicate<SampleRow> test) {
    return 2 * below().stream().filter(test).count() > below().size();
  }

  private boolean fitsRowsBelow() {
    int columns = header().extent();
    return below().isEmpty()
        || (below().get(0).mayFit(columns)
            && below().stream().anyMatch(row -> row.fits(columns))
            && 2 * below().stream().filter(row -> row.mayFit(columns)).count() >= below().size());
  }

  List<SampleRow> below() {
    return rows.subList(index + 1, rows.size());
  }

  private boolean followsTitles() {
    boolean periodsAsNames =
        header().extent() > 1 && header().periods() > 0 && mostBelow(row -> row.periods() == 0);
    if ((header().hasNumberOrDate() && !periodsAsNames) || !fitsRowsBelow()) {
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
