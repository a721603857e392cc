package dev.refinery.schemas.values;

import com.fasterxml.jackson.core.io.NumberInput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.stream.LongStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.jspecify.annotations.Nullable;

/** A number as it is written. Each conversion gives null where it would lose a digit. Reused. */
public final class Numeral {
  private static final int LONG_DIGITS = 18;
  private static final int MAX_LENGTH = 1000;
  private static final int MAX_EXPONENT_DIGITS = 4;
  private static final long EXACT_IN_DOUBLE = 1L << 53;
  private static final long FIFTEEN_DIGITS = 1_000_000_000_000_000L;
  private static final long[] TENS =
      LongStream.iterate(1, ten -> ten * 10).limit(LONG_DIGITS + 1).toArray();

  private char[] text = {};
  private int start;
  private int end;
  private int position;
  private boolean negative;
  private long digits;
  private int scale;
  private boolean compact;
  private boolean integerSpelling;
  private boolean codeLike;
  private boolean maybeThousands;

  /** Returns whether the characters spell a number; the other methods then describe it. */
  boolean parse(char[] characters, int from, int to, boolean decimalComma) {
    if (from == to || to - from > MAX_LENGTH) {
      return false;
    }
    text = characters;
    start = from;
    end = to;
    negative = text[from] == '-';
    boolean plus = text[from] == '+';
    position = negative || plus ? from + 1 : from;
    boolean zeroFirst = position < end && text[position] == '0';
    digits = 0;
    int whole = readDigits();
    char mark = position < end ? text[position] : 0;
    scale = 0;
    if (mark == '.' || (decimalComma && mark == ',')) {
      position++;
      scale = readDigits();
      if (scale == 0) {
        return false;
      }
    }
    boolean exponent = position < end;
    compact = !exponent && whole + scale <= LONG_DIGITS;
    integerSpelling = scale == 0 && !exponent;
    codeLike = plus || (zeroFirst && whole > 1);
    maybeThousands =
        decimalComma
            && mark == '.'
            && scale == 3
            && whole >= 1
            && whole <= 3
            && !zeroFirst
            && !exponent;
    return whole + scale > 0 && (!exponent || readExponent());
  }

  private int readDigits() {
    int at = position;
    long value = digits;
    while (at < end && text[at] >= '0' && text[at] <= '9') {
      value = value * 10 + (text[at++] - '0');
    }
    int count = at - position;
    position = at;
    digits = value;
    return count;
  }

  private boolean readExponent() {
    char letter = text[position++];
    boolean signed = position < end && (text[position] == '+' || text[position] == '-');
    position += signed ? 1 : 0;
    codeLike |= scale == 0 && !signed;
    int count = readDigits();
    return (letter == 'e' || letter == 'E')
        && count > 0
        && count <= MAX_EXPONENT_DIGITS
        && position == end;
  }

  /** Whether the spelling is as likely a code or a telephone number: 007, +4420, 12E45. */
  boolean codeLike() {
    return codeLike;
  }

  /** Whether this is like {@code 1.10}, which as a version or a section is not {@code 1.1}. */
  boolean hasPaddedFraction() {
    return scale > 1 && text[end - 1] == '0' && exact().scale() > 0;
  }

  /** Whether this is {@code 1.234} in a file where the point may separate thousands. */
  boolean maybeThousands() {
    return maybeThousands;
  }

  /** The kinds that inference may choose for this number. */
  int kinds() {
    boolean carried = (compact && digits < FIFTEEN_DIGITS) || toDouble() != null;
    if (carried && !integerSpelling) {
      return Kind.DOUBLE.bit();
    }
    int kinds = carried ? Kind.DOUBLE.bit() : 0;
    if ((compact && scale == 0) || toLong() != null) {
      kinds |= compact && signed(digits) == (int) signed(digits) ? Kind.INT.bit() : 0;
      return kinds | Kind.BIGINT.bit() | Kind.DECIMAL.bit();
    }
    return toDecimal(DecimalType.MAX_PRECISION, 0) == null ? kinds : kinds | Kind.DECIMAL.bit();
  }

  public static boolean surelyFitsDouble(long value) {
    return value >= -EXACT_IN_DOUBLE && value <= EXACT_IN_DOUBLE;
  }

  @Nullable Long toLong() {
    return timesTenTo(0);
  }

  /** The number with its point moved to the right, if that is whole and fits a long. */
  @Nullable Long timesTenTo(int power) {
    if (compact && scale == power) {
      return signed(digits);
    }
    if (compact && scale > power) {
      long divisor = TENS[scale - power];
      return digits % divisor == 0 ? signed(digits / divisor) : null;
    }
    if (compact && power - scale <= LONG_DIGITS && digits < TENS[LONG_DIGITS - (power - scale)]) {
      return signed(digits * TENS[power - scale]);
    }
    return asLong(exact().scaleByPowerOfTen(power));
  }

  /** Like {@link #timesTenTo}, but rounded down where it is not whole. */
  @Nullable Long floorTimesTenTo(int power) {
    return asLong(exact().scaleByPowerOfTen(power).setScale(0, RoundingMode.FLOOR));
  }

  private static @Nullable Long asLong(BigDecimal number) {
    return fits(number, LONG_DIGITS + 1, 0) && number.toBigInteger().bitLength() < Long.SIZE
        ? number.longValue()
        : null;
  }

  @Nullable DecimalData toDecimal(int precision, int places) {
    if (precision > LONG_DIGITS) {
      BigDecimal value = exact();
      return fits(value, precision, places)
          ? DecimalData.fromBigDecimal(value, precision, places)
          : null;
    }
    Long unscaled = timesTenTo(places);
    return unscaled != null && unscaled > -TENS[precision] && unscaled < TENS[precision]
        ? DecimalData.fromUnscaledLong(unscaled, precision, places)
        : null;
  }

  /**
   * A double carries an integer that it equals, and any other number that it gives back when
   * printed to as many digits.
   */
  @Nullable Double toDouble() {
    if (compact && digits < FIFTEEN_DIGITS) {
      // Both operands are exact, so the quotient is correctly rounded.
      double magnitude = (double) digits / (double) TENS[scale];
      return negative ? -magnitude : magnitude;
    }
    double value = NumberInput.parseDouble(spelling(), true);
    if (compact && !integerSpelling && withinHalfOfLastDigit(Math.abs(value))) {
      return value;
    }
    return Double.isFinite(value) && carriedBy(value) ? value : null;
  }

  /** The quick proof for printed doubles, which would otherwise each need a BigDecimal. */
  private boolean withinHalfOfLastDigit(double magnitude) {
    double rounded = (double) digits;
    double remainder = (double) (digits - (long) rounded);
    return Math.abs(Math.fma(magnitude, (double) TENS[scale], -rounded) - remainder) < 0.5;
  }

  private boolean carriedBy(double value) {
    BigDecimal written = exact();
    BigDecimal held = new BigDecimal(value);
    if (integerSpelling) {
      return held.compareTo(written) == 0;
    }
    // Printers differ on ties and beside powers of two, so either neighbour is accepted there.
    MathContext up = new MathContext(written.precision(), RoundingMode.HALF_UP);
    MathContext down = new MathContext(written.precision(), RoundingMode.HALF_DOWN);
    return held.round(up).compareTo(written) == 0
        || held.round(down).compareTo(written) == 0
        || BigDecimal.valueOf(value).compareTo(written) == 0;
  }

  /** The number without trailing zeros. */
  BigDecimal exact() {
    BigDecimal value =
        compact ? BigDecimal.valueOf(signed(digits), scale) : new BigDecimal(spelling());
    return value.stripTrailingZeros();
  }

  private static boolean fits(BigDecimal value, int precision, int places) {
    return value.signum() == 0
        || (value.scale() <= places && value.precision() - value.scale() <= precision - places);
  }

  private long signed(long magnitude) {
    return negative ? -magnitude : magnitude;
  }

  private String spelling() {
    return new String(text, start, end - start).replace(',', '.');
  }
}
