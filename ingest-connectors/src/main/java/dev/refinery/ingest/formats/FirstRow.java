package dev.refinery.ingest.formats;

import com.google.common.primitives.Longs;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The row that would be a CSV file's header, and the rows below it. */
record FirstRow(SampleRow row, List<SampleRow> below) {
  /** A year, or a month or day in digits alone. Wide tables have such names, and dates. */
  private static final Pattern PERIOD =
      Pattern.compile("(?:1[89]|2[01])\\d\\d(?:\\.?[01]\\d(?:[0-3]\\d)?)?");

  private static final Pattern CLOCK = Pattern.compile(":(?!00)");
  private static final Pattern CODE = Pattern.compile("\\d{3}");
  private static final int POSITIONS_MIN = 3;

  /** Whether it is like the rows below it, with nothing that only a header would have. */
  boolean looksLikeData() {
    if (columns().anyMatch(this::namesValues) || isPositions() || isSeries()) {
      return false;
    }
    int[] periods = columns().filter(column -> isPeriod(row.cell(column))).toArray();
    boolean periodsBelow =
        periods.length > 0
            && IntStream.of(periods).allMatch(column -> mostBelow(column, FirstRow::isPeriod));
    return periodsBelow || columns().anyMatch(column -> isValue(column) || recurs(column));
  }

  private IntStream columns() {
    return IntStream.range(0, row.extent());
  }

  /** A word above numbers or the like. C536379 above 536380 is one more code. */
  private boolean namesValues(int column) {
    String name = row.cell(column);
    return CellShape.of(name) == CellShape.TEXT
        && !CODE.matcher(name).find()
        && !recurs(column)
        && mostBelow(column, cell -> CellShape.of(cell).isValue());
  }

  /** Whether it is 0, 1, 2 and so on, as pandas names columns that have no names. */
  private boolean isPositions() {
    int first = row.cell(0).isEmpty() ? 1 : 0;
    return (first == 1 || row.extent() >= POSITIONS_MIN)
        && columns().skip(first).allMatch(it -> row.cell(it).equals(String.valueOf(it - first)));
  }

  /** Whether a label is followed by 1, 2, 3, 4 or by several years in a row, as no other row is. */
  private boolean isSeries() {
    int length = seriesAtEnd(row);
    String first = row.cell(row.extent() - length);
    return length < row.extent()
        && (first.equals("1") ? length > POSITIONS_MIN : isPeriod(first) && length >= POSITIONS_MIN)
        && below.stream().noneMatch(other -> seriesAtEnd(other) >= length);
  }

  /** How many of its last cells count up by one. */
  private static int seriesAtEnd(SampleRow cells) {
    int last = cells.extent() - 1;
    Long end = Longs.tryParse(cells.cell(last));
    int length = 0;
    while (end != null
        && length <= last
        && cells.cell(last - length).equals(String.valueOf(end - length))) {
      length++;
    }
    return length;
  }

  private boolean isValue(int column) {
    CellShape shape = CellShape.of(row.cell(column));
    return shape.isValue()
        && !isPeriod(row.cell(column))
        && (below.isEmpty() || mostBelow(column, cell -> CellShape.of(cell) == shape));
  }

  /** Whether other rows have the same text there, apart from repeats of the whole row. */
  private boolean recurs(int column) {
    String cell = row.cell(column);
    return CellShape.of(cell) == CellShape.TEXT
        && others().stream().filter(other -> other.cell(column).equals(cell)).count() > 1;
  }

  private List<SampleRow> others() {
    return below.stream().filter(other -> !other.cells().equals(row.cells())).toList();
  }

  private static boolean isPeriod(String cell) {
    return PERIOD.matcher(cell).matches()
        || (CellShape.of(cell) == CellShape.DATE && !CLOCK.matcher(cell).find());
  }

  /** Of the cells that have a value. */
  private boolean mostBelow(int column, Predicate<String> test) {
    List<String> cells =
        below.stream()
            .map(other -> other.cell(column))
            .filter(cell -> CellShape.of(cell) != CellShape.MISSING)
            .toList();
    return 2 * cells.stream().filter(test).count() > cells.size();
  }
}
