package dev.refinery.runtime.job;

import com.google.common.collect.MoreCollectors;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Epochs;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableMark;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.log.Revision;
import dev.refinery.lake.write.StoredFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.stored.TableProperty;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.FlinkVersion;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateChangelogOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * A job as far as the lake is concerned: its tables, and the state that it starts from.
 *
 * @param opening null unless it begins an epoch, in a way that a later plan can go on with
 * @param continued the checkpoint of an earlier attempt at this same opening, if any
 */
public record JobPlan(
    CommitPlan commits,
    Resume resume,
    List<Part> parts,
    Generations generations,
    Checkpoints checkpoints,
    int parallelism,
    boolean follow,
    InstantSource clock,
    @Nullable Opening opening,
    @Nullable String continued) {
  /**
   * Raise this when steps, the bytes of their state or the names of its classes change. It is part
   * of the fingerprint, so jobs then start over and open no older checkpoint.
   */
  private static final int STATE_VERSION = 8;

  /** Plans a job whose parts write {@code targets}. */
  public static JobPlan of(
      JobSite site,
      TableName log,
      List<TargetTable> targets,
      List<Part> parts,
      Offsets archived,
      List<TableName> readers) {
    return of(site, log, targets, parts, archived, readers, Map.of());
  }

  /** The same for one that is to leave some tables {@code halted}, each for a reason. */
  public static JobPlan of(
      JobSite site,
      TableName log,
      List<TargetTable> targets,
      List<Part> parts,
      Offsets archived,
      List<TableName> readers,
      Map<TableName, String> halted) {
    Optional<Commit> last = CommitLog.ensure(site.lake(), log).last();
    Table logTable = site.lake().load(log);
    Generations fresh =
        Generations.fresh(
            "",
            STATE_VERSION + " " + FlinkVersion.current() + " " + site.parallelism(),
            parts,
            targets,
            last.map(Commit::id).orElse(0L) + 1);
    Checkpoints checkpoints =
        new Checkpoints(site.checkpoints(), TableMark.of(logTable), last.map(Commit::epoch));
    // Halting a table takes a commit, and so does the end of that, but no part's state.
    String fingerprint =
        halted.isEmpty()
            ? fresh.fingerprint()
            : Generations.hash(fresh.fingerprint() + halted.values().stream().sorted().toList());
    Resume resume = Resume.find(site.lake(), last.orElse(null), fingerprint, targets, checkpoints);
    Optional<Generations> stored = Generations.stored(logTable, resume.epoch());
    if (resume instanceof Resume.FromCheckpoint && stored.isEmpty()) {
      // The log has been rolled back, and does not say which uids the checkpoint has.
      resume = checkpoints.startOver(Resume.Reason.NO_CHECKPOINT, "");
    }
    CommitPlan commits =
        new CommitPlan(
            site.lake().address(),
            log,
            site.owner(),
            "",
            fingerprint,
            targets,
            archived,
            readers,
            site.housekeeping(),
            Map.of(),
            null,
            halted);
    if (resume instanceof Resume.FromCheckpoint from) {
      // The rows are this plan's already, so no first commit will come to set its properties.
      targets.stream()
          .filter(target -> !from.last().pauses(target.name()))
          .forEach(target -> target.layout().setProperties(site.lake().load(target.name())));
    }
    return new JobPlan(
            commits,
            resume,
            parts,
            fresh,
            checkpoints,
            site.parallelism(),
            site.follow(),
            site.clock(),
            null,
            null)
        .revised(resume, stored.orElse(fresh.begunAgain(resume.epoch(), 0)), null);
  }

  JobPlan revised(Resume how, Generations next, @Nullable Revision revision) {
    return new JobPlan(
        commits.inEpoch(how.epoch(), propertiesOf(next), revision),
        how,
        parts,
        next,
        checkpoints,
        parallelism,
        follow,
        clock,
        null,
        null);
  }

  /** Whether it is a revision in which this part goes on with its state. */
  public boolean keeps(String part) {
    return resume instanceof Resume.Revise revise && revise.kept().contains(part);
  }

  /** Whether this part starts with empty state. */
  public boolean startsOver(String part) {
    return !(resume instanceof Resume.FromCheckpoint) && !keeps(part);
  }

  /** The checkpoint that Flink restores the job from. */
  public Optional<String> checkpoint() {
    return Optional.ofNullable(
        continued == null && resume instanceof Resume.Restores from
            ? from.checkpoint()
            : continued);
  }

  /**
   * The state in that checkpoint of stages that the job has no more, which Flink would never
   * delete.
   */
  public List<OperatorState> givenUp(StreamGraph job) throws IOException {
    return resume instanceof Resume.Revise
        ? Checkpoints.statesIn(
            checkpoint().orElseThrow(),
            uid ->
                job.getStreamNodes().stream()
                    .noneMatch(node -> uid.equals(node.getTransformationUID())))
        : List.of();
  }

  public JobPlan startingOver(Resume.Reason reason) {
    return startingOver(reason, "");
  }

  /** {@code subject} is the table or source that the reason is about. */
  public JobPlan startingOver(Resume.Reason reason, String subject) {
    Resume again = checkpoints.startOver(reason, subject);
    long since = resume instanceof Resume.FromCheckpoint from ? from.last().id() + 1 : 0;
    return revised(again, generations.begunAgain(again.epoch(), since), null);
  }

  /**
   * If it starts over, its writers then keep the stored rows that come out the same. And it goes on
   * from where an earlier attempt at the same has got.
   *
   * @param unchanged the snapshots whose every row will, which a table without an index must be
   *     told
   * @param reads describes what its parts load, besides tables as of the last commit
   */
  public JobPlan reconciling(Lake lake, Map<TableName, Long> unchanged, String reads) {
    if (resume instanceof Resume.FromCheckpoint) {
      return this;
    }
    Set<TableName> kept = commits.revision() == null ? Set.of() : commits.revision().kept();
    List<TargetTable> targets =
        commits.targets().stream()
            .map(
                target ->
                    kept.contains(target.name())
                        ? target
                        : keepable(lake, target, unchanged.get(target.name()))
                            .map(target::over)
                            .orElse(target))
            .toList();
    List<Long> stored =
        targets.stream()
            .map(target -> target.stored() == null ? 0 : target.stored().snapshot())
            .toList();
    return opened(
        commits.with(targets),
        new Opening(
            resume.epoch(),
            CommitLog.ensure(lake, commits.log()).lastBatch().orElse(""),
            resume instanceof Resume.Revise revise ? Set.copyOf(revise.kept()) : Set.of(),
            Generations.hash(commits.fingerprint() + stored + commits.archived() + reads),
            generations));
  }

  private JobPlan opened(CommitPlan reconciling, Opening fresh) {
    Opening chosen =
        checkpoints.lines().stream()
            .flatMap(line -> checkpoints.unfinished(line).stream())
            .filter(earlier -> earlier.isContinuedBy(fresh))
            .findAny()
            .orElse(fresh);
    String epoch = chosen.epoch();
    return new JobPlan(
        reconciling.inEpoch(epoch, propertiesOf(chosen.generations()), commits.revision()),
        resume instanceof Resume.Revise it
            ? new Resume.Revise(epoch, it.checkpoint(), it.last(), it.kept(), it.why())
            : ((Resume.StartOver) resume).in(epoch),
        parts,
        chosen.generations(),
        checkpoints,
        parallelism,
        follow,
        clock,
        chosen,
        chosen.equals(fresh) ? null : checkpoints.newestOf(epoch));
  }

  private static Map<String, String> propertiesOf(Generations generations) {
    return Map.of(TableProperty.GENERATIONS.key(), Json.write(generations));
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
    checkpoints.discard(Epochs.lineOf(resume.epoch())::equals);
  }

  public void discardOtherEpochs() {
    checkpoints.discard(epoch -> !Epochs.areOfOneLine(epoch, resume.epoch()));
  }

  public boolean writes(TableName name) {
    return commits.targets().stream().anyMatch(target -> target.name().equals(name));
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
    // A barrier waits behind a whole step of the commit reader, or a slice of a load.
    // Yet Flink keeps the cancelled timer of each checkpoint in memory for this long.
    settings.set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofDays(2));
    settings.set(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    // State is never rescaled, so a subtask has one key group.
    settings.set(PipelineOptions.MAX_PARALLELISM, parallelism);
    // Steps keep their state in RocksDB itself, and the Kafka source hands them its records.
    settings.set(StateBackendOptions.STATE_BACKEND, "rocksdb");
    settings.set(StateChangelogOptions.ENABLE_STATE_CHANGE_LOG, false);
    settings.set(PipelineOptions.OPERATOR_CHAINING, true);
    if (checkpoint().isPresent()) {
      // That of stages which a revision has no more.
      settings.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
      settings.set(StateRecoveryOptions.SAVEPOINT_PATH, checkpoint().orElseThrow());
      settings.set(
          StateRecoveryOptions.RESTORE_MODE,
          org.apache.flink.core.execution.RecoveryClaimMode.CLAIM);
    }
    return settings;
  }
}
