package dev.refinery.model;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** Collects what is wrong with a project, so that one attempt shows all of it. */
final class Problems {
  private static final int SHOWN_MAX = 50;

  private record Problem(Place place, String message) {}

  private final Set<Problem> found = new LinkedHashSet<>();

  void add(Place place, String message) {
    found.add(new Problem(place, message));
  }

  void throwIfAny() {
    if (found.isEmpty()) {
      return;
    }
    String shown =
        found.stream()
            .sorted(Comparator.comparingInt(problem -> problem.place().line()))
            .limit(SHOWN_MAX)
            .map(problem -> problem.place() + ": " + problem.message())
            .collect(Collectors.joining("\n"));
    int hidden = found.size() - SHOWN_MAX;
    throw RefineryException.invalid(hidden > 0 ? shown + "\nand " + hidden + " more" : shown);
  }
}
