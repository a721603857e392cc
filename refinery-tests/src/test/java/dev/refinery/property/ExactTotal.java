package dev.refinery.property;

import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.SQLException;
import org.sqlite.Function;
import org.sqlite.core.Codes;

/** SUM or AVG for SQLite, rounded once. SQLite has no decimals, so they travel as text. */
final class ExactTotal extends Function.Aggregate {
  /** More than a sum of doubles can have. */
  private static final MathContext ALL_DIGITS = new MathContext(1500);

  private final boolean average;
  private BigDecimal sum = BigDecimal.ZERO;
  private long count;
  private int type = Codes.SQLITE_NULL;

  ExactTotal(boolean average) {
    this.average = average;
  }

  @Override
  protected void xStep() throws SQLException {
    if (value_type(0) != Codes.SQLITE_NULL) {
      type = value_type(0);
      count++;
      sum =
          sum.add(
              type == Codes.SQLITE_FLOAT
                  ? new BigDecimal(value_double(0))
                  : new BigDecimal(value_text(0)));
    }
  }

  @Override
  protected void xFinal() throws SQLException {
    long divisor = average ? count : 1;
    if (type == Codes.SQLITE_NULL) {
      result();
    } else if (type == Codes.SQLITE_INTEGER && !average) {
      result(sum.longValueExact());
    } else if (type == Codes.SQLITE_INTEGER || type == Codes.SQLITE_FLOAT) {
      result(Double.parseDouble(sum.divide(BigDecimal.valueOf(divisor), ALL_DIGITS).toString()));
    } else {
      result(sum.divide(BigDecimal.valueOf(divisor)).toPlainString());
    }
  }
}
