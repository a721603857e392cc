package dev.refinery.lake.log;

import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.Housekeeping;
import java.io.Serializable;
import java.util.List;

/**
 * What one job commits, and as whom.
 *
 * @param targets committed in this order, but for the archives, which go last
 * @param archived the offsets that the archives held when the job was planned
 * @param readers the logs of the jobs that follow these tables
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
    Housekeeping housekeeping)
    implements Serializable {

  public CommitPlan inEpoch(String another) {
    return new CommitPlan(
        lake, log, owner, another, fingerprint, targets, archived, readers, housekeeping);
  }

  public CommitPlan with(List<TargetTable> others) {
    return new CommitPlan(
        lake, log, owner, epoch, fingerprint, others, archived, readers, housekeeping);
  }
}
