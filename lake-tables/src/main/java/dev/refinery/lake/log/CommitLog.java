package dev.refinery.lake.log;

import com.google.common.base.Stopwatch;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.Takeover;
import dev.refinery.lake.files.TableFiles;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.RefineryException;
import dev.refinery.model.stored.TableProperty;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The audit table that lists one job's commits. Not for use by several threads. */
public final class CommitLog {
  public static final String COMMITTED_AT = "committed_at";

  /** Added to an owner's name, it stops that owner's job. */
  private static final String WITHDRAWN = ", withdrawn";

  private static final Duration SERVER_POLL_INTERVAL = Duration.ofMillis(500);

  /** Jobs on such a catalog run in this process, but for those of a run that has taken over. */
  private static final Duration LOCAL_POLL_INTERVAL = Duration.ofSeconds(2);

  private static final Schema SCHEMA = Layout.unpartitioned(CommitRows.COLUMNS).schema();

  private final Duration pollInterval;
  private final Stopwatch sinceRefresh = Stopwatch.createStarted();
  private final TableName name;
  private final Table table;
  private CompletableFuture<Void> moved = CompletableFuture.completedFuture(null);
  private @Nullable Long readAtSnapshot;
  private Optional<Commit> last = Optional.empty();

  private CommitLog(Lake lake, TableName name, Table table) {
    pollInterval = lake.address().isSqlite() ? LOCAL_POLL_INTERVAL : SERVER_POLL_INTERVAL;
    this.name = name;
    this.table = table;
  }

  public static CommitLog ensure(Lake lake, TableName name) {
    return new CommitLog(lake, name, lake.ensure(name, Layout.unpartitioned(CommitRows.COLUMNS)));
  }

  /** The newest commit of a log that may not exist; this creates nothing. */
  public static Optional<Commit> last(Lake lake, TableName name) {
    return lake.find(name).flatMap(table -> new CommitLog(lake, name, table).known());
  }

  /** The newest commit. It reads a file only when the log has moved. */
  public Optional<Commit> last() {
    refresh();
    return known();
  }

  /** For a loop: the newest commit, or if another process makes them, that of a moment ago. */
  public Optional<Commit> polled() {
    return !moved.isDone() && sinceRefresh.elapsed().compareTo(pollInterval) < 0 ? known() : last();
  }

  /** For a loop that waits: it completes when {@link #polled} may next give another commit. */
  public CompletableFuture<Void> nextPoll() {
    CompletableFuture<Void> next =
        new CompletableFuture<Void>()
            .completeOnTimeout(
                null,
                Math.max(1, pollInterval.minus(sinceRefresh.elapsed()).toMillis() + 1),
                TimeUnit.MILLISECONDS);
    // Unlike a plain dependent, this one is forgotten once either has completed.
    return moved.applyToEither(next, done -> null);
  }

  public void refresh() {
    moved = CommitBell.next(name);
    table.refresh();
    sinceRefresh.reset().start();
  }

  /** The control channel as of the last refresh. */
  public ControlChannel channel() {
    return new ControlChannel(table.properties());
  }

  private Optional<Commit> known() {
    Snapshot head = table.currentSnapshot();
    if (head != null && !Long.valueOf(head.snapshotId()).equals(readAtSnapshot)) {
      last = readNewest(head);
      readAtSnapshot = head.snapshotId();
    }
    return last;
  }

  /** Takes the log over, which fences out any job that has been writing it. */
  public void claim(String owner) {
    table.refresh();
    if (!owner.equals(channel().owner())) {
      Takeover.claim(table, TableProperty.OWNER.key(), owner);
    }
  }

  /** Makes this owner's job fail at its next checkpoint, as one that needs a new plan. */
  public void withdraw(String owner) {
    table.refresh();
    if (owner.equals(channel().owner())) {
      claim(owner + WITHDRAWN);
    }
  }

  public static boolean isWithdrawn(String owner) {
    return owner.endsWith(WITHDRAWN);
  }

  public void requireOwner(String owner) {
    table.refresh();
    if ((owner + WITHDRAWN).equals(channel().owner())) {
      throw new PlanOutdated(PlanOutdated.Cause.CLAIM_WITHDRAWN);
    }
    if (!owner.equals(channel().owner())) {
      throw RefineryException.failed(
          "A newer run has taken over %s, so this one stops. Nothing is lost; keep one run per project."
              .formatted(name));
    }
  }

  /** The batch of the newest commit, as of the last refresh. */
  public Optional<String> lastBatch() {
    return Stamp.newest(table).map(Stamp::batch);
  }

  public void append(Commit commit, String batch, String owner) {
    append(commit, batch, owner, Map.of());
  }

  /**
   * Adds a commit, and sets properties. The owner is checked on the very metadata that the row is
   * added to.
   */
  public void append(Commit commit, String batch, String owner, Map<String, String> properties) {
    requireOwner(owner);
    if (known().filter(newest -> newest.id() >= commit.id()).isPresent()) {
      throw PlanOutdated.changedByAnother(name);
    }
    addMissingColumns();
    TableFiles files = new TableFiles(table, CommitRows.COLUMNS);
    files.append(CommitRows.toRow(commit));
    long rows = Stamp.newest(table).map(Stamp::rows).orElse(0L) + 1;
    Stamp stamp =
        new Stamp(commit.id(), commit.epoch(), commit.checkpoint(), batch, rows, Offsets.NONE);
    TableChange change = new TableChange(name, table, stamp, () -> requireOwner(owner));
    AppendFiles append = change.transaction().newAppend();
    files.finish().forEach(append::appendFile);
    change.add(append);
    properties.forEach(change::set);
    readAtSnapshot = change.commit();
    last = Optional.of(commit);
    CommitBell.ring(name);
  }

  private void addMissingColumns() {
    List<Types.NestedField> missing =
        SCHEMA.columns().stream()
            .filter(column -> table.schema().findField(column.name()) == null)
            .toList();
    if (!missing.isEmpty()) {
      UpdateSchema update = table.updateSchema();
      missing.forEach(column -> update.addColumn(column.name(), column.type()));
      update.commit();
    }
  }

  /**
   * Reads the newest files first, until it has the commit that the stamp names. It needs no bounds,
   * which the table's settings or another writer may leave out.
   */
  private Optional<Commit> readNewest(Snapshot head) {
    long stamped = Stamp.newest(table).map(Stamp::commit).orElse(Long.MAX_VALUE);
    TableScan all = table.newScan().useSnapshot(head.snapshotId());
    return newestIn(all.filter(Expressions.greaterThanOrEqual(CommitRows.ID, stamped)), stamped)
        .or(() -> newestIn(all, stamped));
  }

  private Optional<Commit> newestIn(TableScan scan, long stamped) {
    List<FileScanTask> files = new ArrayList<>(TableSnapshot.tasks(scan.ignoreResiduals()));
    files.sort(
        Comparator.comparing((FileScanTask task) -> task.file().dataSequenceNumber()).reversed());
    RowReader reader = new RowReader(table, table.schema());
    NavigableMap<Long, Commit> commits = new TreeMap<>();
    for (FileScanTask file : files) {
      if (commits.ceilingKey(stamped) == null) {
        reader.read(
            file,
            row -> {
              Commit commit = CommitRows.fromRow(row);
              commits.put(commit.id(), commit);
            });
      }
    }
    return Optional.ofNullable(commits.lastEntry()).map(Map.Entry::getValue);
  }
}
