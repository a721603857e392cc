package dev.refinery.runtime.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.MoreCollectors;
import com.google.common.hash.Hashing;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableMark;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.write.StoredFiles;
import dev.refinery.lake.write.TargetTable;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.FlinkVersion;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** A job as far as the lake is concerned: its tables, and the state that it starts from. */
public record JobPlan(
    CommitPlan commits,
    Resume resume,
    Checkpoints checkpoints,
    int parallelism,
    boolean follow,
    InstantSource clock) {
  /**
   * Raise this when operators, the bytes of their state or the names of its classes change. It is
   * part of the fingerprint, so jobs then start over and open no older checkpoint.
   */
  private static final int STATE_VERSION = 7;

  /**
   * Plans a job over {@code targets}.
   *
   * @param definition everything else that decides what the job's state means
   */
  public static JobPlan of(
      JobSite site,
      TableName log,
      List<TargetTable> targets,
      List<String> definition,
      Offsets archived,
      List<TableName> readers) {
    List<String> parts = new ArrayList<>(definition);
    parts.add(STATE_VERSION + " " + FlinkVersion.current() + " " + site.parallelism());
    for (TargetTable target : targets) {
      Table table = target.table();
      parts.add(target.name() + " " + table.uuid() + table.schema().asStruct() + table.spec());
    }
    String fingerprint =
        Hashing.murmur3_128().hashString(String.join("\0", parts), UTF_8).toString();
    Optional<Commit> last = CommitLog.ensure(site.lake(), log).last();
    Checkpoints checkpoints =
        new Checkpoints(
            site.checkpoints(), TableMark.of(site.lake().load(log)), last.map(Commit::epoch));
    Resume resume = Resume.find(site.lake(), last.orElse(null), fingerprint, targets, checkpoints);
    if (resume instanceof Resume.FromCheckpoint from) {
      // The rows are this plan's already, so no first commit will come to set its properties.
      targets.stream()
          .filter(target -> !from.last().pauses(target.name()))
          .forEach(target -> target.layout().setProperties(site.lake().load(target.name())));
    }
    return new JobPlan(
        new CommitPlan(
            site.lake().address(),
            log,
            site.owner(),
            resume.epoch(),
            fingerprint,
            targets,
            archived,
            readers,
            site.housekeeping()),
        resume,
        checkpoints,
        site.parallelism(),
        site.follow(),
        site.clock());
  }

  public JobPlan startingOver(Resume.Reason reason) {
    return startingOver(reason, "");
  }

  /** {@code subject} is the table or source that the reason is about. */
  public JobPlan startingOver(Resume.Reason reason, String subject) {
    Resume again = checkpoints.startOver(reason, subject);
    return new JobPlan(
        commits.inEpoch(again.epoch()), again, checkpoints, parallelism, follow, clock);
  }

  /**
   * If it starts over, its writers then keep the stored rows that come out the same.
   *
   * @param unchanged snapshots whose rows are all known to, as a table without an index needs
   */
  public JobPlan reconciling(Lake lake, Map<TableName, Long> unchanged) {
    if (resume instanceof Resume.FromCheckpoint) {
      return this;
    }
    List<TargetTable> targets =
        commits.targets().stream()
            .map(
                target ->
                    keepable(lake, target, unchanged.get(target.name()))
                        .map(target::over)
                        .orElse(target))
            .toList();
    return new JobPlan(commits.with(targets), resume, checkpoints, parallelism, follow, clock);
  }

  private static Optional<StoredFiles> keepable(
      Lake lake, TargetTable target, @Nullable Long unchanged) {
    if (!target.indexed() && unchanged == null) {
      return Optional.empty();
    }
    return StoredFiles.of(lake.load(target.name()), target)
        .filter(
            stored ->
                target.indexed()
                    || (stored.plain() && Objects.equals(stored.snapshot(), unchanged)));
  }

  /** The next plan then starts over. */
  public void discardCheckpoints() {
    checkpoints.discard(resume.epoch()::equals);
  }

  public void discardOtherEpochs() {
    checkpoints.discard(epoch -> !epoch.equals(resume.epoch()));
  }

  public TargetTable target(TableName name) {
    return commits.targets().stream()
        .filter(target -> target.name().equals(name))
        .collect(MoreCollectors.onlyElement());
  }

  /** The settings that the commit protocol rests on; no profile overrides them. */
  public Configuration settings() {
    Configuration settings = new Configuration();
    settings.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpoints.of(resume.epoch()));
    settings.set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, false);
    settings.set(
        CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
        org.apache.flink.core.execution.CheckpointingMode.EXACTLY_ONCE);
    settings.set(CheckpointingOptions.ENABLE_UNALIGNED, false);
    settings.set(CheckpointingOptions.MAX_CONCURRENT_CHECKPOINTS, 1);
    // A barrier waits behind a whole step of the commit reader, or a whole replay of the raw layer.
    // Yet Flink keeps the cancelled timer of each checkpoint in memory for this long.
    settings.set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofDays(2));
    settings.set(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    // State is never rescaled. In one key group, rising keys go to the end of RocksDB's files.
    settings.set(PipelineOptions.MAX_PARALLELISM, parallelism);
    if (resume instanceof Resume.FromCheckpoint restored) {
      settings.set(StateRecoveryOptions.SAVEPOINT_PATH, restored.checkpoint());
      settings.set(
          StateRecoveryOptions.RESTORE_MODE,
          org.apache.flink.core.execution.RecoveryClaimMode.CLAIM);
    }
    return settings;
  }
}
