package dev.refinery.bench.lake;

import java.util.List;

/** A contender finished, but its tables are not the right answer. */
public final class WrongResult extends RuntimeException {
  private static final long serialVersionUID = 1;

  public WrongResult(List<String> differences) {
    super(String.join("; ", differences));
  }
}
