package dev.refinery.model;

import java.io.Serializable;

/** A type that a pin can name. */
public sealed interface PinnedType extends Serializable {
  enum Simple implements PinnedType {
    BOOLEAN,
    INT,
    BIGINT,
    DOUBLE,
    STRING,
    DATE,
    TIMESTAMP,
    INSTANT,
    JSON
  }

  record Decimal(int precision, int scale) implements PinnedType {}
}
