package dev.refinery.batch.verify;

import dev.refinery.lake.OffsetSet;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * What became of the records in a raw table. The stored tables tell which were applied and
 * rejected, and the batch answer which were superseded, so that the three need not add up.
 */
record Fates(OffsetSet applied, OffsetSet superseded, OffsetSet rejected) {
  /** A phrase, with the offsets, for each way in which they fail to. */
  List<String> problems(OffsetSet raw) {
    List<String> problems = new ArrayList<>();
    BiConsumer<String, OffsetSet> check =
        (what, offsets) -> {
          if (offsets.size() > 0) {
            problems.add(what + ": " + offsets);
          }
        };
    OffsetSet stored = applied.plus(rejected);
    check.accept("neither applied, superseded nor rejected", raw.minus(stored).minus(superseded));
    check.accept("counted twice", applied.alsoIn(rejected).plus(stored.alsoIn(superseded)));
    check.accept("applied or rejected but not in raw", stored.minus(raw));
    return problems;
  }
}
