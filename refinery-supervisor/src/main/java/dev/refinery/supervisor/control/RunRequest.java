package dev.refinery.supervisor.control;

import java.util.Set;

/**
 * What concerns only the next commit of phase 1.
 *
 * @param rebuild the sources to derive again from the raw layer
 */
public record RunRequest(boolean acceptGaps, Set<String> rebuild) {
  public static final RunRequest NONE = new RunRequest(false, Set.of());
}
