package dev.refinery.model;

import java.util.Locale;

/** Numbers of things, as messages give them. */
public final class Counts {
  private Counts() {}

  /** Such as {@code 1,200}. */
  public static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** Such as {@code 1 file} or {@code 1,200 files}. */
  public static String of(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }
}
