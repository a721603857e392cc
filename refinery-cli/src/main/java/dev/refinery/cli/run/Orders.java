package dev.refinery.cli.run;

import java.util.Set;

/**
 * What concerns only the next commit of phase 1.
 *
 * @param rebuild the sources to derive again from the raw layer
 */
public record Orders(boolean acceptGaps, Set<String> rebuild) {
  public static final Orders NONE = new Orders(false, Set.of());
}
