package dev.refinery.sql.algebra;

import java.io.Serializable;

/** An aggregate function. */
public sealed interface Aggregation extends Serializable {
  String name();

  /** All but {@link #NTH} and {@link #LIST} skip nulls. */
  enum Own implements Aggregation {
    COUNT,
    SUM,
    AVG,
    VAR_POP,
    VAR_SAMP,
    MIN,
    MAX,

    /** The value at a constant position in the order: from 1, or from -1 for the last. */
    NTH,

    /** The values in order, as an array. */
    LIST,

    /** Of a value, a constant fraction or array of them, and perhaps the value's frequency. */
    PERCENTILE,

    /** The same without interpolation. */
    PERCENTILE_DISC,

    ROW_NUMBER,
    RANK,
    DENSE_RANK
  }

  /** A user's. */
  record User(UserCode code) implements Aggregation {
    @Override
    public String name() {
      return code.name();
    }
  }
}
