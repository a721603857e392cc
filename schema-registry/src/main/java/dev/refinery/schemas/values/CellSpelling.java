package dev.refinery.schemas.values;

import dev.refinery.model.NumberPattern;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How one file writes the values of one column. The names are stored, in {@code Spellings}. */
public enum CellSpelling {
  /** Text, some of which has the look of {@link MissingMarks}. */
  TEXT(null),
  /** Nothing but marks. */
  MARKS(null),
  /** Values that need no restating, and marks. */
  PLAIN(null),
  /** Dates in no known order of day and month. */
  DATES(null),
  DAY_FIRST(null),
  MONTH_FIRST(null),
  COMMA_POINT(NumberPattern.COMMA_POINT),
  POINT_COMMA(NumberPattern.POINT_COMMA),
  SPACE_COMMA(NumberPattern.SPACE_COMMA),
  SPACE_POINT(NumberPattern.SPACE_POINT),
  APOSTROPHE_POINT(NumberPattern.APOSTROPHE_POINT);

  private final @Nullable NumberPattern numbers;

  CellSpelling(@Nullable NumberPattern numbers) {
    this.numbers = numbers;
  }

  static CellSpelling of(NumberPattern pattern) {
    return Arrays.stream(values()).filter(it -> it.numbers == pattern).findFirst().orElseThrow();
  }

  public boolean restates() {
    return this != TEXT && this != MARKS && this != PLAIN;
  }

  /** The cell as a plain number or in ISO 8601; null if it is not written this way. */
  @Nullable String plain(String cell) {
    if (numbers != null) {
      return numbers.plain(NumberEvidence.withPlainSign(cell));
    }
    WrittenDate date = restates() ? WrittenDate.of(cell) : null;
    if (date == null) {
      return null;
    }
    return switch (this) {
      case DAY_FIRST -> date.dayFirst();
      case MONTH_FIRST -> date.monthFirst();
      default -> date.onlyReading();
    };
  }
}
