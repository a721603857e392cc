package dev.refinery.lake.commit;

import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Target;
import java.io.Serializable;
import java.util.List;

/**
 * What one job commits, and as whom.
 *
 * @param archived the offsets that the tables which keep their rows held when the job was planned
 */
public record CommitPlan(
    LakeAddress lake,
    TableName log,
    String epoch,
    String fingerprint,
    List<Target> targets,
    Offsets archived)
    implements Serializable {}
