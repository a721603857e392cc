package dev.refinery.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Commit;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableMark;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.model.Housekeeping;
import dev.refinery.runtime.job.Checkpoints;
import dev.refinery.runtime.job.Generations;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Resume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.util.SerializedThrowable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveryTest {
  @TempDir Path folder;

  @Test
  void onlyAFailureThatTheStateCausedDiscardsTheCheckpoints() throws IOException {
    assertThat(survives(new IllegalStateException("The broker is away"))).isTrue();
    assertThat(survives(new PlanOutdated(PlanOutdated.Cause.BEHIND_COMPACTION, "items"))).isTrue();
    assertThat(survives(new PlanOutdated(PlanOutdated.Cause.CATALOG_BEHIND))).isFalse();
    assertThat(survives(new BackendBuildingException("Cut in half"))).isFalse();
  }

  private boolean survives(Exception cause) throws IOException {
    Path checkpoint = Files.createDirectories(folder.resolve("epoch/chk-1"));
    Commit last =
        new Commit(1, Instant.EPOCH, "epoch", 1, "", null, Offsets.NONE, Map.of(), Map.of());
    JobPlan plan =
        new JobPlan(
            new CommitPlan(
                LakeAddress.NOWHERE,
                TableName.commits("shop"),
                "run",
                "epoch",
                "",
                List.of(),
                Offsets.NONE,
                List.of(),
                Housekeeping.DEFAULT,
                Map.of(),
                null,
                Map.of()),
            new Resume.FromCheckpoint("epoch", checkpoint.toString(), last),
            List.of(),
            new Generations("epoch", "", Map.of()),
            new Checkpoints(folder.toString(), new TableMark(0), Optional.of("epoch")),
            1,
            false,
            InstantSource.system(),
            null,
            null);
    // As it comes from a cluster.
    Recovery.afterJobFailure(plan, new CompletionException(new SerializedThrowable(cause)));
    return Files.exists(checkpoint);
  }
}
