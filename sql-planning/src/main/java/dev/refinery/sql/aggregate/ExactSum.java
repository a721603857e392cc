package dev.refinery.sql.aggregate;

import dev.refinery.rows.Packed;
import dev.refinery.rows.Varints;
import dev.refinery.sql.scalar.Numbers;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * A sum of finite numbers of one type, without rounding: {@code decimal + mantissa * 2^exponent}.
 */
final class ExactSum {
  private static final int FRACTION_BITS = 52;

  private BigDecimal decimal = BigDecimal.ZERO;
  private BigInteger mantissa = BigInteger.ZERO;

  /** Never above zero. */
  private int exponent;

  /** Adds copies of one of Flink's numbers, or of its square. */
  void add(Object number, long copies, boolean squared) {
    if (number instanceof Double || number instanceof Float) {
      addBinary(((Number) number).doubleValue(), copies, squared ? 2 : 1);
      return;
    }
    BigDecimal value = Numbers.exact(number);
    BigDecimal term = squared ? value.multiply(value) : value;
    decimal = decimal.add(copies == 1 ? term : term.multiply(BigDecimal.valueOf(copies)));
  }

  private void addBinary(double value, long copies, int power) {
    if (value == 0) {
      return;
    }
    int own = Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - FRACTION_BITS;
    BigInteger term =
        BigInteger.valueOf((long) Math.scalb(value, -own))
            .pow(power)
            .multiply(BigInteger.valueOf(copies));
    int lowest = Math.min(own * power, exponent);
    mantissa = mantissa.shiftLeft(exponent - lowest).add(term.shiftLeft(own * power - lowest));
    exponent = lowest;
  }

  BigDecimal value() {
    normalize();
    // 2^-n is 5^n / 10^n.
    return mantissa.signum() == 0
        ? decimal
        : new BigDecimal(mantissa.multiply(BigInteger.valueOf(5).pow(-exponent)), -exponent);
  }

  /** Equal sums then have equal bytes. */
  private void normalize() {
    int spare =
        mantissa.signum() == 0 ? -exponent : Math.min(-exponent, mantissa.getLowestSetBit());
    mantissa = mantissa.shiftRight(spare);
    exponent += spare;
  }

  void write(DataOutputSerializer out) throws IOException {
    normalize();
    Packed.TYPE.write(new Packed(decimal.unscaledValue().toByteArray()), out);
    Varints.write(decimal.scale(), out);
    Packed.TYPE.write(new Packed(mantissa.toByteArray()), out);
    Varints.write(-exponent, out);
  }

  void read(DataInputDeserializer in) throws IOException {
    decimal = new BigDecimal(new BigInteger(Packed.TYPE.read(in).bytes()), (int) Varints.read(in));
    mantissa = new BigInteger(Packed.TYPE.read(in).bytes());
    exponent = (int) -Varints.read(in);
  }
}
