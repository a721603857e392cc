package dev.refinery.cli.init;

import dev.refinery.model.PinnedType;
import java.math.BigDecimal;
import java.util.Optional;
import org.apache.flink.table.types.logical.DecimalType;

/** How many digits the values of a column of numbers have. */
final class NumberRange {
  private static final int MONEY_SCALE_MIN = 2;

  /** More decimals than this are the noise of a calculation in doubles. */
  private static final int MONEY_SCALE_MAX = 8;

  private static final int MONEY_PRECISION = 18;
  private static final int SPARE_DIGITS = 3;
  private static final int DIGITS_OF_A_DOUBLE = 15;

  private final String name;
  private final boolean doubles;
  private int wholeDigits;
  private int scale;

  NumberRange(String name, boolean doubles) {
    this.name = name;
    this.doubles = doubles;
  }

  void add(Number value) {
    BigDecimal number = new BigDecimal(value.toString()).stripTrailingZeros();
    wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
    scale = Math.max(scale, number.scale());
  }

  /** A decimal that every value fits for money, and bigint for identifiers written as 17850.0. */
  Optional<PinnedType> pin() {
    if (doubles
        && NameHints.isIdentifier(name)
        && scale == 0
        && wholeDigits <= DIGITS_OF_A_DOUBLE) {
      return Optional.of(PinnedType.Simple.BIGINT);
    }
    int places = Math.max(MONEY_SCALE_MIN, scale);
    int precision = Math.max(MONEY_PRECISION, wholeDigits + SPARE_DIGITS + places);
    return NameHints.isMoney(name, doubles)
            && places <= MONEY_SCALE_MAX
            && precision <= DecimalType.MAX_PRECISION
        ? Optional.of(new PinnedType.Decimal(precision, places))
        : Optional.empty();
  }
}
