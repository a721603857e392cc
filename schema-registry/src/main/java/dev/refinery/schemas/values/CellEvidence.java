package dev.refinery.schemas.values;

import dev.refinery.schemas.record.Encoding;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the cells at one place in a text file show about their spelling, and those of the fields
 * beneath it. Its size does not grow with the number of cells.
 */
public final class CellEvidence {
  private static final int MARKS_KEPT = 3;
  private static final int FIGURE_CHARS_MAX = 100;
  private static final String DAY_FIRST = "day first";
  private static final String MONTH_FIRST = "month first";

  public final Map<String, CellEvidence> fields = new LinkedHashMap<>();

  /** The first few, as they are written. */
  public final Set<String> marks = new LinkedHashSet<>();

  private final boolean decimalComma;
  private final NumberEvidence numbers;
  private final Numeral numeral = new Numeral();
  private final Moment moment = new Moment();
  private final char[] chars = new char[FIGURE_CHARS_MAX];
  private String last = "";
  private boolean text;
  private boolean booleans;
  private boolean dates;
  private boolean writtenDates;
  private boolean twoWayDates;
  private boolean dayFirst;
  private boolean monthFirst;

  /** What stands between the day and the month in its last date that has them as numbers. */
  private char sign;

  public CellEvidence(Encoding encoding) {
    decimalComma = encoding == Encoding.TEXT_DECIMAL_COMMA;
    numbers = new NumberEvidence(decimalComma);
  }

  /** Adds a field, by its name in the file's records. */
  public void put(String name, CellEvidence field) {
    fields.put(name, field);
  }

  /** Takes a cell that is not null. */
  public void see(String written) {
    if (written.equals(last)) {
      return;
    }
    last = written;
    String cell = written.strip();
    if (MissingMarks.isOne(cell)) {
      if (marks.size() < MARKS_KEPT) {
        marks.add(cell);
      }
    } else {
      text |= cell.length() > chars.length || !seeValue(cell);
    }
  }

  private boolean seeValue(String cell) {
    cell.getChars(0, cell.length(), chars, 0);
    if (numeral.parse(chars, 0, cell.length(), decimalComma)) {
      numbers.seePlain(cell, numeral);
      return !numeral.codeLike();
    } else if (moment.parse(chars, 0, cell.length())) {
      dates = true;
      return true;
    } else if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
      booleans = true;
      return true;
    }
    WrittenDate date = WrittenDate.of(cell);
    if (date == null) {
      return numbers.see(cell);
    }
    dates = true;
    writtenDates = true;
    twoWayDates |= date.onlyReading() == null;
    dayFirst |= date.monthFirst() == null;
    monthFirst |= date.dayFirst() == null;
    if (!Objects.equals(date.dayFirst(), date.monthFirst())) {
      sign = cell.charAt(Character.isDigit(cell.charAt(1)) ? 2 : 1);
    }
    return true;
  }

  /**
   * How the cells are to be read.
   *
   * @param column the kind of values that they are known to be, if that is no text
   * @param earlier the {@link #proof proofs} of earlier files
   */
  public CellSpelling settle(@Nullable Kind column, Set<String> earlier) {
    int kinds = (dates ? 1 : 0) + (numbers.any() ? 1 : 0) + (booleans ? 1 : 0);
    if (column != null) {
      return column.isTemporal()
          ? settleDates(earlier).orElse(dayFirst ? CellSpelling.PLAIN : CellSpelling.DATES)
          : numbers.settle(earlier, true).orElse(CellSpelling.PLAIN);
    } else if (text || kinds != 1) {
      return text || kinds > 1 ? CellSpelling.TEXT : CellSpelling.MARKS;
    }
    return (dates ? settleDates(earlier) : numbers.settle(earlier, false))
        .orElse(CellSpelling.TEXT);
  }

  private Optional<CellSpelling> settleDates(Set<String> earlier) {
    if (!dayFirst && !monthFirst && !twoWayDates) {
      return Optional.of(writtenDates ? CellSpelling.DATES : CellSpelling.PLAIN);
    }
    boolean own = dayFirst || monthFirst;
    boolean day = own ? dayFirst : earlier.contains(DAY_FIRST);
    boolean month = own ? monthFirst : earlier.contains(MONTH_FIRST);
    return day == month
        ? Optional.empty()
        : Optional.of(day ? CellSpelling.DAY_FIRST : CellSpelling.MONTH_FIRST);
  }

  /** Whether its dates or numbers could all be read in two ways. */
  public boolean isInDoubt() {
    return dates ? twoWayDates && !dayFirst && !monthFirst : numbers.isInDoubt();
  }

  /** Whether these cells prove how the other's, which are in doubt, are written. */
  public boolean speaksFor(CellEvidence other) {
    return proof() != null
        && settle(null, Set.of()) != CellSpelling.TEXT
        && (other.dates ? dates && sign == other.sign : !dates);
  }

  /** Whether a proof only confirms what numbers are taken to have anyway, and so settles none. */
  public boolean isUsual(String proof) {
    return proof.equals(numbers.usualSign());
  }

  /** What these cells alone prove about the order of day and month, or about the decimal sign. */
  public @Nullable String proof() {
    if (dayFirst != monthFirst) {
      return dayFirst ? DAY_FIRST : MONTH_FIRST;
    }
    return numbers.proof();
  }
}
