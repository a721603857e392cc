package dev.refinery.runtime.commit;

import com.google.common.collect.Maps;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.write.TargetTable;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Where a job's commits leave its tables. Epoch and checkpoint ids cannot say that: a run that has
 * been taken over goes on using the same ones as its successor, for other batches.
 *
 * @param checkpoint that of the newest commit, or 0 before the first
 * @param batches for each table and for the log, the batch that changed it last
 * @param opening whether the next commit is the first of its epoch
 */
record CommitChain(long checkpoint, Map<TableName, String> batches, boolean opening)
    implements Serializable {
  static final CommitChain NONE = new CommitChain(0, Map.of(), true);

  Optional<String> batchOf(TableName table) {
    return Optional.ofNullable(batches.get(table));
  }

  CommitChain after(PendingCommit commit, CommitPlan plan) {
    Map<TableName, String> next = new HashMap<>(batches);
    next.put(plan.log(), commit.batch());
    plan.targets().stream()
        .map(TargetTable::name)
        .filter(commit::changes)
        .forEach(table -> next.put(table, commit.batch()));
    return new CommitChain(commit.checkpoint(), next, false);
  }

  /** For a revision, whose first commit replaces all other tables. */
  CommitChain keeping(Predicate<TableName> tables) {
    return new CommitChain(checkpoint, Map.copyOf(Maps.filterKeys(batches, tables::test)), true);
  }
}
