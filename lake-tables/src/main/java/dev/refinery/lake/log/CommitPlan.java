package dev.refinery.lake.log;

import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.Housekeeping;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one job commits, and as whom.
 *
 * @param targets siblings are committed in this order
 * @param archived the offsets that the archives held when the job was planned
 * @param readers the logs of the jobs that follow these tables
 * @param properties those that the epoch's first commit sets on the log
 * @param revision null unless the job starts from the state of an earlier epoch
 * @param halted the tables that stay paused for all of the epoch, each with the reason
 */
public record CommitPlan(
    LakeAddress lake,
    TableName log,
    String owner,
    String epoch,
    String fingerprint,
    List<TargetTable> targets,
    Offsets archived,
    List<TableName> readers,
    Housekeeping housekeeping,
    Map<String, String> properties,
    @Nullable Revision revision,
    Map<TableName, String> halted)
    implements Serializable {

  public CommitPlan inEpoch(String another, Map<String, String> ofLog, @Nullable Revision from) {
    return new CommitPlan(
        lake,
        log,
        owner,
        another,
        fingerprint,
        targets,
        archived,
        readers,
        housekeeping,
        ofLog,
        from,
        halted);
  }

  public CommitPlan with(List<TargetTable> others) {
    return new CommitPlan(
        lake,
        log,
        owner,
        epoch,
        fingerprint,
        others,
        archived,
        readers,
        housekeeping,
        properties,
        revision,
        halted);
  }

  /** The tables whose layout the first commit changes, though their rows stay. */
  public Set<TableName> reshaped() {
    return revision == null ? Set.of() : revision.reshaped();
  }
}
