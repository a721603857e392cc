package dev.refinery.model;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** A pin's pattern for a time that is written as a count of some unit. */
public enum EpochPattern {
  SECONDS(0),
  MILLIS(3),
  MICROS(6),
  NANOS(9);

  private final int digits;

  EpochPattern(int digits) {
    this.digits = digits;
  }

  public static Optional<EpochPattern> named(String word) {
    return Arrays.stream(values()).filter(pattern -> pattern.word().equals(word)).findFirst();
  }

  /** As a pin spells it. */
  public String word() {
    return "epoch_" + name().toLowerCase(Locale.ROOT);
  }

  /** The unit, in decimal places of a second. */
  public int digits() {
    return digits;
  }
}
