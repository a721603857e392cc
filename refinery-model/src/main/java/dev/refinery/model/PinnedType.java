package dev.refinery.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A type that a pin can name. */
public sealed interface PinnedType extends Serializable {
  enum Simple implements PinnedType {
    BOOLEAN,
    INT,
    BIGINT,
    DOUBLE,
    STRING,
    DATE,
    TIME,
    TIMESTAMP,
    INSTANT,
    BYTES,
    JSON
  }

  record Decimal(int precision, int scale) implements PinnedType {}

  /**
   * An array, for which a single value stands as its only element. Null leaves that to inference.
   */
  record ArrayOf(@Nullable PinnedType element) implements PinnedType {}

  /** An object whose names are data. Null leaves the type of its values to inference. */
  record MapOf(@Nullable PinnedType value) implements PinnedType {}

  /** The type inside all arrays and maps. */
  static @Nullable PinnedType innermost(@Nullable PinnedType type) {
    if (type instanceof ArrayOf array) {
      return innermost(array.element());
    }
    return type instanceof MapOf map ? innermost(map.value()) : type;
  }
}
