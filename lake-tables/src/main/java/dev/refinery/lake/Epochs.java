package dev.refinery.lake;

import java.util.UUID;

/**
 * The names of epochs. A job that starts over begins a line of Flink state, and each revision,
 * which keeps a part of that state, adds an epoch to the line.
 */
public final class Epochs {
  private static final String SEPARATOR = ".";

  private Epochs() {}

  /** The name of its line's first epoch. */
  public static String lineOf(String epoch) {
    int end = epoch.indexOf(SEPARATOR);
    return end < 0 ? epoch : epoch.substring(0, end);
  }

  public static boolean areOfOneLine(String one, String other) {
    return lineOf(one).equals(lineOf(other));
  }

  public static String revisionOf(String epoch) {
    return lineOf(epoch)
        + SEPARATOR
        + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
  }
}
