package dev.refinery.runtime.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.model.Housekeeping;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointsTest {
  private static final TableName LOG = TableName.commits("shop");
  private static final Duration DAY = Duration.ofDays(1);

  @TempDir Path shared;

  @Test
  void aJobDiscardsOnlyItsOwnCheckpoints() throws Exception {
    try (Lake ours = lake("ours");
        Lake theirs = lake("theirs")) {
      commit(ours, 1);
      String others = plan(theirs).resume().epoch();
      JobPlan plan = plan(ours);
      String neverCommitted = plan(ours).resume().epoch();
      for (String epoch : List.of(others, plan.resume().epoch(), neverCommitted, "epoch")) {
        Files.createFile(
            Files.createDirectories(shared.resolve(epoch + "/chk-1")).resolve("_metadata"));
      }

      plan.discardOtherEpochs();

      assertThat(shared.toFile().list()).containsExactlyInAnyOrder(others, plan.resume().epoch());
    }
  }

  private static Lake lake(String warehouse) {
    return new LakeAddress(
            Map.of("catalog-impl", InMemoryCatalog.class.getName(), "warehouse", "/" + warehouse))
        .open();
  }

  private JobPlan plan(Lake lake) {
    JobSite site =
        new JobSite(
            lake,
            "owner",
            shared.toString(),
            1,
            false,
            new Housekeeping(DAY, DAY, DAY),
            InstantSource.system());
    return JobPlan.of(site, LOG, List.of(), List.of(), Offsets.NONE, List.of());
  }

  private static void commit(Lake lake, long id) {
    CommitLog log = CommitLog.ensure(lake, LOG);
    log.claim("owner");
    Instant at = Instant.EPOCH.plus(Duration.ofDays(id));
    log.append(
        new Commit(id, at, "epoch", id, "", null, Offsets.NONE, Map.of(), Map.of()),
        "batch",
        "owner");
  }
}
