package dev.refinery.runtime.commit;

import static dev.refinery.runtime.testing.PairsJob.TABLE;
import static dev.refinery.runtime.testing.PairsJob.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Reviser;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.runtime.testing.PairsJob;
import dev.refinery.runtime.testing.RandomPairs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.expressions.Expressions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The operator with its real state. {@link CommitSimulationTest} has the races. */
class CommitterTest {
  private static final TableName OTHER = new TableName(JobTables.PROJECT, "other");
  private static final Layout LAYOUT = Layout.unpartitioned(RandomPairs.COLUMNS);

  private JobTables tables;
  private JobPlan plan;
  private HarnessJob job;

  @BeforeEach
  void commitOneRow(@TempDir Path folder) throws Exception {
    tables = new JobTables(folder);
    plan = PairsJob.plan(tables, "first", "");
    job = new HarnessJob(PairsJob.wiring(plan));
    insert(job, 1, 10);
    job.checkpoint();
  }

  @AfterEach
  void close() throws Exception {
    IOUtils.closeAll(job, tables);
  }

  @Test
  void onlyACompleteCheckpointIsCommittedAndItBringsTheAbortedOnesAlong() throws Exception {
    insert(job, 2, 20);
    job.abortedCheckpoint();
    insert(job, 3, 30);
    job.unannouncedCheckpoint();
    assertKeys(1L);

    job.checkpoint();
    assertKeys(1L, 2L, 3L);
  }

  @Test
  void aRestoredJobCommitsWhatWasPendingOnce() throws Exception {
    insert(job, 2, 20);
    job.abortedCheckpoint();
    insert(job, 3, 30);
    job.unannouncedCheckpoint();

    job.failOver();
    Commit recovered = tables.lastCommit();
    job.failOver();
    job.checkpoint();

    assertKeys(1L, 2L, 3L);
    assertThat(tables.lastCommit()).isEqualTo(recovered);
  }

  @Test
  void aJobThatWasTakenOverCommitsNothingAndIsNotRestarted() throws Exception {
    insert(job, 2, 20);
    CommitLog.ensure(tables.lake(), JobTables.LOG).claim("second");

    assertThatThrownBy(job::checkpoint)
        .hasCauseInstanceOf(SuppressRestartsException.class)
        .hasStackTraceContaining("A newer run has taken over");
    assertThat(tables.lake().load(TABLE).snapshots()).hasSize(1);
  }

  @Test
  void aCheckpointOfTheJobThatWasTakenOverIsRefusedOnceItsSuccessorHasCommitted() throws Exception {
    try (HarnessJob successor = job.resumedAs(asOwner("second"))) {
      insert(successor, 2, 20);
      successor.checkpoint();
    }
    insert(job, 3, 30);
    job.unannouncedCheckpoint();

    assertOutdated(() -> job.resumedAs(asOwner("third")), PlanOutdated.Cause.CHECKPOINT_FORKED);
    assertKeys(1L, 2L);
  }

  @Test
  void aCheckpointIsRefusedIfTheLogLacksWhatItHasHandedOver() throws Exception {
    long first = tables.lake().load(JobTables.LOG).currentSnapshot().snapshotId();
    insert(job, 2, 20);
    job.checkpoint();
    job.checkpoint();
    tables.lake().load(JobTables.LOG).manageSnapshots().rollbackTo(first).commit();

    assertOutdated(job::failOver, PlanOutdated.Cause.CATALOG_BEHIND);
  }

  @Test
  void aRevisionIsRefusedIfACommitHasLandedSinceItWasPlanned() throws Exception {
    insert(job, 2, 20);
    job.unannouncedCheckpoint();
    JobTables.leaveCheckpoint(plan, 2);
    JobPlan revision =
        Reviser.revise(
            tables.lake(), PairsJob.plan(tables, "first", "edited"), Set.of(), part -> false);
    job.failOver();

    assertThatThrownBy(() -> job.resumedAs(PairsJob.wiring(revision)))
        .isInstanceOfSatisfying(
            PlanOutdated.class,
            outdated -> assertThat(outdated.why()).isEqualTo(PlanOutdated.Cause.COMMIT_UNFINISHED));
  }

  @Test
  void aDeployedJobWhoseClaimIsWithdrawnCompletesNoFurtherCheckpoint() throws Exception {
    String owner = ControlChannel.DEPLOYED + "job";
    try (HarnessJob deployed = job.resumedAs(asOwner(owner))) {
      insert(deployed, 2, 20);
      CommitLog.ensure(tables.lake(), JobTables.LOG).withdraw(owner);

      assertOutdated(deployed::unannouncedCheckpoint, PlanOutdated.Cause.CLAIM_WITHDRAWN);
    }
  }

  @Test
  void aTableThatAnotherEngineHasChangedIsNotBuiltUpon() throws Exception {
    tables.lake().load(TABLE).newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    insert(job, 2, 20);

    assertOutdated(job::checkpoint, PlanOutdated.Cause.TABLE_CHANGED);
    assertKeys(1L);
  }

  @Test
  void theLogDoesNotNameAnotherRunsSnapshotOfATableThatItLeavesAlone() throws Exception {
    try (HarnessJob wider = startWith(TargetTable.appended(tables.lake(), OTHER, LAYOUT))) {
      insert(wider, 1, 10);
      wider.checkpoint();
      // Only after a start, or its own maintenance, does a job look at such a table.
      wider.failOver();
      landAnotherRunsBatch();
      insert(wider, 2, 20);

      assertOutdated(wider::checkpoint, PlanOutdated.Cause.TABLE_CHANGED);
    }
  }

  @Test
  void aFirstCommitIsRefusedIfItsArchiveHasGrownSinceThePlan() throws Exception {
    try (HarnessJob wider = startWith(TargetTable.archive(tables.lake(), OTHER, LAYOUT, null))) {
      landAnotherRunsBatch();
      insert(wider, 1, 10);

      assertOutdated(wider::checkpoint, PlanOutdated.Cause.TABLE_CHANGED);
    }
  }

  private HarnessJob startWith(TargetTable other) throws Exception {
    return new HarnessJob(
        PairsJob.wiring(tables.plan("first", "", List.of(plan.target(TABLE), other))));
  }

  private void landAnotherRunsBatch() {
    Offsets read = new Offsets(List.of(new PartitionOffset(OTHER.name(), "", "", 0, 1, 0, 0, 1)));
    Stamp stamp = new Stamp(3, tables.lastCommit().epoch(), 2, "another batch", 0, read);
    TableChange change = new TableChange(OTHER, tables.lake().load(OTHER), stamp);
    change.add(change.transaction().newAppend());
    change.commit();
  }

  /** The same job in the same epoch, as a new run resumes it. */
  private HarnessJob.Wiring asOwner(String owner) throws IOException {
    JobTables.leaveCheckpoint(plan, tables.lastCommit().checkpoint());
    return PairsJob.wiring(PairsJob.plan(tables, owner, ""));
  }

  private static void assertOutdated(ThrowingCallable action, PlanOutdated.Cause cause) {
    assertThatThrownBy(action)
        .rootCause()
        .isInstanceOfSatisfying(
            PlanOutdated.class, outdated -> assertThat(outdated.why()).isEqualTo(cause));
  }

  private void assertKeys(Object... keys) {
    assertThat(tables.rows(TABLE)).map(row -> row.get(0)).containsExactlyInAnyOrder(keys);
  }
}
