package dev.refinery.runtime.job;

import static dev.refinery.runtime.testing.JobTables.leaveCheckpoint;
import static dev.refinery.runtime.testing.PairsJob.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.runtime.testing.PairsJob;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test begins after two commits, those of the checkpoints 1 and 2. */
class ResumeTest {
  private JobTables tables;
  private JobPlan first;

  @BeforeEach
  void commitTwice(@TempDir Path folder) throws Exception {
    tables = new JobTables(folder);
    first = plan("as it was");
    try (HarnessJob job = new HarnessJob(PairsJob.wiring(first))) {
      for (long key = 1; key <= 2; key++) {
        PairsJob.insert(job, key, 0);
        job.checkpoint();
      }
    }
  }

  @AfterEach
  void close() {
    tables.close();
  }

  @Test
  void theNewestCompleteCheckpointIsResumedIfItIsAsNewAsTheLog() throws Exception {
    assertThat(first.resume())
        .isEqualTo(new Resume.StartOver(first.resume().epoch(), Resume.Reason.NO_COMMIT, ""));
    assertStartsOver("as it was", Resume.Reason.NO_CHECKPOINT, "it has no usable checkpoint");

    leaveCheckpoint(first, 1);
    assertStartsOver("as it was", Resume.Reason.NO_CHECKPOINT, "it has no usable checkpoint");

    leaveCheckpoint(first, 2);
    Path newest = leaveCheckpoint(first, 10);
    Files.delete(leaveCheckpoint(first, 11).resolve("_metadata"));
    assertThat(plan("as it was").resume())
        .isEqualTo(
            new Resume.FromCheckpoint(
                first.resume().epoch(), newest.toString(), tables.lastCommit()));

    first.discardCheckpoints();
    assertStartsOver("as it was", Resume.Reason.NO_CHECKPOINT, "it has no usable checkpoint");
  }

  @Test
  void aCheckpointFitsOnlyThePlanAndTheTablesThatItWasTakenWith() throws Exception {
    leaveCheckpoint(first, 2);
    assertStartsOver("changed", Resume.Reason.PLAN_CHANGED, "its definition");

    tables.lake().load(TABLE).rewriteManifests().commit();
    assertStartsOver("as it was", Resume.Reason.TABLE_CHANGED, "another writer changed shop.pairs");
  }

  @Test
  void aTornCommitIsResumedOnlyFromTheCheckpointThatCanFinishIt() throws Exception {
    Table log = tables.lake().load(JobTables.LOG);
    log.manageSnapshots().rollbackTo(log.currentSnapshot().parentId()).commit();

    leaveCheckpoint(first, 1);
    assertStartsOver(
        "as it was", Resume.Reason.TABLE_AHEAD, "shop.pairs is ahead of its checkpoint");

    leaveCheckpoint(first, 2);
    assertThat(plan("as it was").resume()).isInstanceOf(Resume.FromCheckpoint.class);
  }

  private JobPlan plan(String definition) {
    return PairsJob.plan(tables, "run", definition);
  }

  private void assertStartsOver(String definition, Resume.Reason reason, String words) {
    assertThat(plan(definition).resume())
        .isInstanceOfSatisfying(
            Resume.StartOver.class,
            over -> {
              assertThat(over.reason()).isEqualTo(reason);
              assertThat(over.explanation().orElseThrow()).startsWith(words);
              assertThat(over.epoch()).isNotEqualTo(first.resume().epoch());
            });
  }
}
