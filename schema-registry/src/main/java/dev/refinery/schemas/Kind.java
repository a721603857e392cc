package dev.refinery.schemas;

/** What a column holds, apart from the arrays around it. Inference prefers the earlier ones. */
@SuppressWarnings("EnumOrdinal") // Sets of kinds never leave memory.
enum Kind {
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
  JSON;

  /** The earliest member of a set that is not empty. */
  static Kind preferred(int kinds) {
    return values()[Integer.numberOfTrailingZeros(kinds)];
  }

  /** This kind's member in a set of kinds that is held in an {@code int}. */
  int bit() {
    return 1 << ordinal();
  }
}
