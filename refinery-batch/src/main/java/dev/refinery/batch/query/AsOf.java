package dev.refinery.batch.query;

import dev.refinery.model.RefineryException;
import java.time.DateTimeException;
import java.time.Instant;

/** The point in the past that {@code --as-of} names: a commit of phase 1, or a time. */
public sealed interface AsOf {
  /** A commit, by its {@code commit_id}. */
  record Id(long id) implements AsOf {}

  /** The last commit at or before a time. */
  record Time(Instant time) implements AsOf {}

  static AsOf parse(String text) {
    if (text.matches("[0-9]{1,18}")) {
      return new Id(Long.parseLong(text));
    }
    try {
      return new Time(TypedValues.instant(text));
    } catch (DateTimeException e) {
      throw RefineryException.invalid(
          "--as-of takes a commit's id, such as 12, or a time, such as 2026-03-31T14:30:00Z, but not \"%s\"."
              .formatted(text));
    }
  }
}
