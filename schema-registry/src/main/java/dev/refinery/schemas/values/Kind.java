package dev.refinery.schemas.values;

/** What a column holds, apart from the arrays around it. Inference prefers the earlier ones. */
@SuppressWarnings("EnumOrdinal") // Sets of kinds never leave memory.
public enum Kind {
  BOOLEAN,
  BIGINT,
  DECIMAL,
  DOUBLE,
  DATE,
  TIMESTAMP,
  INSTANT,
  STRUCT,
  STRING,
  INT,
  JSON,
  FLOAT,
  TIME,
  BYTES,
  MAP;

  /** The earliest member of a set that is not empty. */
  public static Kind preferred(int kinds) {
    return values()[Integer.numberOfTrailingZeros(kinds)];
  }

  public boolean isNumber() {
    return this == INT || this == BIGINT || this == DECIMAL || isFloating();
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  public boolean isTemporal() {
    return this == DATE || this == TIME || this == TIMESTAMP || this == INSTANT;
  }

  public boolean holdsFields() {
    return this == STRUCT || this == MAP;
  }

  /** The set of kinds to which a value without a declared type can widen a column of this kind. */
  public int widerKinds() {
    return switch (this) {
      case INT -> BIGINT.bit() | DECIMAL.bit() | DOUBLE.bit();
      case BIGINT -> DECIMAL.bit() | DOUBLE.bit();
      case FLOAT -> DOUBLE.bit();
      default -> 0;
    };
  }

  /** This kind's member in a set of kinds that is held in an {@code int}. */
  public int bit() {
    return 1 << ordinal();
  }
}
