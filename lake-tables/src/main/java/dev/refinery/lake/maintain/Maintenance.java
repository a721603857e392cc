package dev.refinery.lake.maintain;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.TableName;
import dev.refinery.lake.files.CompactionPolicy;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.log.ReadClaims;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.model.Housekeeping;
import dev.refinery.model.stored.TableProperty;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks after one job's tables between its commits, so that it never conflicts with one. Tables
 * with an index are compacted by their writers instead.
 */
public final class Maintenance {
  private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);
  private static final Duration SWEEP_INTERVAL_MAX = Duration.ofMinutes(10);

  /** A job with commits this large has better things to do than to merge their files. */
  private static final long BUSY_COMMIT_ROWS = 200_000;

  /** Sweeps are due this often within the shortest retention. */
  private static final int SWEEPS_PER_RETENTION = 8;

  /**
   * Sweeps hold up commits, so they get a tenth of the time at most, however short retention is.
   */
  private static final int TIME_PER_SWEEP = 10;

  private final Lake lake;
  private final CommitPlan plan;
  private final InstantSource clock;
  private final Housekeeping retain;
  private final Duration sweepInterval;
  private final Multiset<TableName> filesSinceCompaction = HashMultiset.create();
  private final Set<TableName> compacted = new HashSet<>();
  private final Set<TableName> moved = new HashSet<>();
  private Instant restUntil = Instant.MIN;

  /**
   * The files that a running job has written but not committed.
   *
   * @param since its writers may hold any file that was created after this
   * @param reported the older ones, which the committer knows
   */
  public record Uncommitted(Instant since, Collection<String> reported) {}

  public Maintenance(Lake lake, CommitPlan plan) {
    this(lake, plan, InstantSource.system());
  }

  public Maintenance(Lake lake, CommitPlan plan, InstantSource clock) {
    this.clock = clock;
    this.lake = lake;
    this.plan = plan;
    retain = plan.housekeeping();
    plan.targets().forEach(target -> moved.add(target.name()));
    Duration shortest =
        Stream.concat(
                Stream.of(retain.snapshots(), retain.commits(), retain.orphans()),
                plan.targets().stream().flatMap(target -> Stream.ofNullable(target.retention())))
            .min(Comparator.naturalOrder())
            .orElseThrow();
    sweepInterval = Comparators.min(shortest.dividedBy(SWEEPS_PER_RETENTION), SWEEP_INTERVAL_MAX);
  }

  /**
   * The tables that it has worked on since it was last asked. At first all, for an earlier job's
   * work.
   */
  public Set<TableName> takeMoved() {
    Set<TableName> taken = Set.copyOf(moved);
    moved.clear();
    return taken;
  }

  /** Merges the small files of the tables that a commit has added to. */
  public void afterCommit(List<WriterReport.Files> files) {
    files.forEach(written -> filesSinceCompaction.add(written.table(), written.added().size()));
    filesSinceCompaction.add(plan.log());
    boolean busy =
        files.stream().flatMap(WriterReport.Files::files).mapToLong(ContentFile::recordCount).sum()
            > BUSY_COMMIT_ROWS;
    Stream.concat(
            plan.targets().stream().filter(target -> !target.indexed()).map(TargetTable::name),
            Stream.of(plan.log()))
        // Many short runs each add a file or two, so the first commit of a run takes a look too.
        .filter(
            name ->
                filesSinceCompaction.count(name)
                    >= (compacted.contains(name) ? CompactionPolicy.TIDY.filesPerMerge() : 1))
        .forEach(
            name -> {
              compacted.add(name);
              filesSinceCompaction.setCount(name, 0);
              CompactionPolicy policy = busy ? CompactionPolicy.LENIENT : CompactionPolicy.TIDY;
              attempt(name, table -> ifOurs(name, table, ours -> ours.compact(policy)));
            });
  }

  /** Deletes what has outlived its retention, if it is time to look. */
  public void sweepIfDue(Uncommitted uncommitted) {
    Instant now = clock.instant();
    if (now.isBefore(restUntil)) {
      return;
    }
    Table log = lake.load(plan.log());
    if (!isDue(log, TableProperty.SWEPT_AT, sweepInterval, now)) {
      return;
    }
    boolean orphans =
        isDue(
            log,
            TableProperty.ORPHANS_SWEPT_AT,
            retain.orphans().dividedBy(SWEEPS_PER_RETENTION),
            now);
    Instant orphanCutoff = Comparators.min(now.minus(retain.orphans()), uncommitted.since());
    Commit last = CommitLog.last(lake, plan.log()).orElseThrow();
    for (TargetTable target : plan.targets()) {
      // The tables of a paused source have yet to take in its newer records.
      if (target.kind() == TargetTable.Kind.ARCHIVE
          && target.ancestry().siblings().stream().noneMatch(last::pauses)) {
        sweepArchive(target, now);
      }
    }
    expireCommits(now, last.committedAt());
    Set<Long> claimed = new HashSet<>(ReadClaims.of(lake, plan.log()));
    plan.readers().forEach(reader -> claimed.addAll(ReadClaims.of(lake, reader)));
    for (TableName name :
        Iterables.concat(Lists.transform(plan.targets(), TargetTable::name), List.of(plan.log()))) {
      attemptDeletes(
          name,
          unused -> {
            unused.expireSnapshots(now.minus(retain.snapshots()), claimed);
            if (orphans) {
              unused.deleteOrphans(orphanCutoff, uncommitted.reported());
            }
          });
    }
    UpdateProperties swept =
        lake.load(plan.log()).updateProperties().set(TableProperty.SWEPT_AT.key(), now.toString());
    (orphans ? swept.set(TableProperty.ORPHANS_SWEPT_AT.key(), now.toString()) : swept).commit();
    restUntil = now.plus(Duration.between(now, clock.instant()).multipliedBy(TIME_PER_SWEEP));
  }

  private void sweepArchive(TargetTable target, Instant now) {
    TableName name = target.name();
    attemptDeletes(name, UnusedFiles::finishMove);
    Duration retention = target.retention();
    if (retention != null) {
      Instant cutoff = now.minus(retention);
      Duration slack = retention.dividedBy(SWEEPS_PER_RETENTION);
      attempt(
          name,
          table -> ifOurs(name, table, raw -> ExpiredRecords.expire(raw, now, cutoff, slack)));
      attemptDeletes(name, unused -> unused.deleteLandedCopies(cutoff));
    }
  }

  private void expireCommits(Instant now, Instant last) {
    // The last commit stays, however old: it is where a restart goes on.
    Instant cutoff = Comparators.min(now.minus(retain.commits()), last);
    Duration slack = retain.commits().dividedBy(SWEEPS_PER_RETENTION);
    attempt(
        plan.log(),
        table ->
            ifOurs(
                plan.log(),
                table,
                log ->
                    log.expire(
                        time -> AppendedTable.before(CommitLog.COMMITTED_AT, time),
                        cutoff,
                        slack,
                        row -> {},
                        change -> {})));
  }

  /** A stamp on a table whose rows another writer has changed would vouch for them. */
  private static void ifOurs(TableName name, Table table, Consumer<AppendedTable> work) {
    if (OutsideChanges.of(table) != OutsideChanges.CHANGED) {
      work.accept(new AppendedTable(name, table));
    }
  }

  private void attemptDeletes(TableName name, Consumer<UnusedFiles> deletes) {
    attempt(name, table -> UnusedFiles.of(table).ifPresent(deletes));
  }

  /** A table that could not be tidied is still right, so the job goes on and tries again later. */
  private void attempt(TableName name, Consumer<Table> work) {
    moved.add(name);
    try {
      work.accept(lake.load(name));
    } catch (RuntimeException e) {
      LOG.warn("Maintenance of {} failed", name, e);
    }
  }

  private static boolean isDue(Table log, TableProperty property, Duration interval, Instant now) {
    String last = log.properties().get(property.key());
    return last == null || !Instant.parse(last).plus(interval).isAfter(now);
  }
}
