package dev.refinery.model;

import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Collects what is wrong with a project, so that one attempt shows all of it. */
public final class Problems {
  private static final Comparator<Place> READING_ORDER =
      Comparator.comparing((Place place) -> !place.file().equals(Project.FILE))
          .thenComparing(Place::file)
          .thenComparingInt(Place::line)
          .thenComparingInt(Place::column);

  private final Set<Problem> found = new LinkedHashSet<>();

  private final Set<String> inDoubt = new HashSet<>();

  public void add(Place place, String message) {
    add(new Problem(place, message));
  }

  public void add(Problem problem) {
    found.add(problem);
  }

  /** Takes the problems of a failure. One that names no place is thrown on. */
  public void add(RefineryException failure) {
    if (failure.problems().isEmpty()) {
      throw failure;
    }
    found.addAll(failure.problems());
  }

  /** Runs a check, and takes the problems that it throws. */
  public void check(Runnable check) {
    try {
      check.run();
    } catch (RefineryException e) {
      add(e);
    }
  }

  /** The result of a step, or nothing if it throws problems. */
  public <T> Optional<T> attempt(Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (RefineryException e) {
      add(e);
      return Optional.empty();
    }
  }

  /** Notes that too little is known of what has this name to blame anything that uses it. */
  public void doubt(String name) {
    inDoubt.add(name);
  }

  public boolean inDoubt(String name) {
    return inDoubt.contains(name);
  }

  public int count() {
    return found.size();
  }

  public boolean isEmpty() {
    return found.isEmpty();
  }

  public void throwIfAny() {
    if (!found.isEmpty()) {
      throw RefineryException.invalid(
          found.stream().sorted(Comparator.comparing(Problem::place, READING_ORDER)).toList());
    }
  }
}
