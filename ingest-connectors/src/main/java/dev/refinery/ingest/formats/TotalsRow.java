package dev.refinery.ingest.formats;

import dev.refinery.model.NumberPattern;
import dev.refinery.schemas.record.Encoding;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A table's last row, if it is labelled as totals. Only the sums above it can prove that it is. */
final class TotalsRow {
  private static final Pattern LABEL =
      Pattern.compile("(?i)(?:grand )?totals?:?|sum:?|summe:?|gesamt:?|totale:?|totaal:?");
  private static final int NUMBER_CHARS_MAX = 60;

  private final String[] cells;
  private final int label;
  private final NumberPattern spelling;
  private final BigDecimal[] sums;
  private long rows;
  private long labelled;

  private TotalsRow(String[] cells, int label, NumberPattern spelling) {
    this.cells = cells;
    this.label = label;
    this.spelling = spelling;
    sums = new BigDecimal[cells.length];
    Arrays.fill(sums, BigDecimal.ZERO);
  }

  static Optional<TotalsRow> labelled(String[] cells, Encoding encoding) {
    NumberPattern spelling =
        encoding == Encoding.TEXT ? NumberPattern.COMMA_POINT : NumberPattern.POINT_COMMA;
    return IntStream.range(0, cells.length)
        .filter(column -> !cells[column].isBlank())
        .limit(1)
        .filter(column -> LABEL.matcher(cells[column].strip()).matches())
        .mapToObj(column -> new TotalsRow(cells, column, spelling))
        .findFirst();
  }

  static boolean isLabel(String cell) {
    return LABEL.matcher(cell).matches() || cell.equalsIgnoreCase("subtotal");
  }

  String label() {
    return cells[label].strip();
  }

  /**
   * A report writes its label with a capital, and {@code total} is as likely to name a metric. A
   * label that other rows have too is a name.
   */
  boolean mayBeKey() {
    return Character.isLowerCase(label().charAt(0)) || labelled > 1;
  }

  /** Takes each of the table's rows, this one included. */
  void add(String[] row) {
    rows++;
    labelled += label < row.length && row[label].strip().equals(label()) ? 1 : 0;
    for (int column = label + 1; column < Math.min(cells.length, row.length); column++) {
      sums[column] = sums[column].add(number(row[column]).orElse(BigDecimal.ZERO));
    }
  }

  /**
   * Whether it has figures other than zero, and each is the sum of several rows, to the places
   * shown.
   */
  boolean addsUp() {
    int[] filled =
        IntStream.range(label + 1, cells.length)
            .filter(column -> !cells[column].isBlank())
            .toArray();
    return rows > 2
        && Arrays.stream(filled).anyMatch(column -> !isZero(cells[column]))
        && Arrays.stream(filled).allMatch(this::addsUp);
  }

  private boolean isZero(String cell) {
    return number(cell).filter(figure -> figure.signum() == 0).isPresent();
  }

  private boolean addsUp(int column) {
    return number(cells[column])
        .filter(
            total ->
                sums[column]
                        .subtract(total)
                        .setScale(total.scale(), RoundingMode.HALF_UP)
                        .compareTo(total)
                    == 0)
        .isPresent();
  }

  private Optional<BigDecimal> number(String cell) {
    String text = cell.strip();
    return text.length() > NUMBER_CHARS_MAX
        ? Optional.empty()
        : Optional.ofNullable(spelling.plain(text))
            .or(() -> Optional.ofNullable(NumberPattern.COMMA_POINT.plain(text)))
            .map(BigDecimal::new);
  }
}
