package dev.refinery.runtime.job;

import dev.refinery.rows.JavaSerialized;
import dev.refinery.rows.OpaqueType;
import java.io.Serializable;
import java.util.Set;

/**
 * What the checkpoints of an epoch say of its plan. Until the epoch's first commit, no log does. A
 * later plan that is the same in all this goes on from the newest of them.
 *
 * @param base the batch of the log's last commit when it was planned, or empty
 * @param kept the parts that go on from that commit
 * @param inputs a hash of the plan and of the stored rows that it reads
 */
public record Opening(
    String epoch, String base, Set<String> kept, String inputs, Generations generations)
    implements Serializable {
  /** The committer has it in its state, under this name. */
  public static final String STATE = "opening";

  public static final OpaqueType<Opening> TYPE = new JavaSerialized<>(Opening.class);

  boolean isContinuedBy(Opening later) {
    return base.equals(later.base) && kept.equals(later.kept) && inputs.equals(later.inputs);
  }
}
