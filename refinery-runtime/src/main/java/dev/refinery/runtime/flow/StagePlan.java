package dev.refinery.runtime.flow;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The steps that are the same number of exchanges from a job's input, each after those that it
 * reads.
 *
 * @param uid of its Flink operator, and so of its state
 * @param stages how many the job has
 * @param next the stages that it sends parcels to
 */
public record StagePlan(String uid, int index, int stages, List<Node> nodes, Set<Integer> next)
    implements Serializable {
  /**
   * One step.
   *
   * @param uid null if it has no state
   * @param restored whether the checkpoint must have that state
   */
  record Node(Step step, @Nullable String uid, boolean restored, List<Output> inputs)
      implements Serializable {}

  /** One output of an earlier step in the same stage. */
  record Output(int step, int number) implements Serializable {}

  /**
   * Where a parcel goes next. Each channel costs buffers, so there are only those that skip a power
   * of two, and a parcel takes a few in a row. All from one stage to another go the same way, in
   * order.
   */
  static int hop(int from, int to, int stages) {
    return from + Integer.highestOneBit(Math.min(to, stages - 1) - from);
  }
}
