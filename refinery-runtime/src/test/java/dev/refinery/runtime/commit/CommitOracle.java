package dev.refinery.runtime.commit;

import static com.google.common.base.Preconditions.checkState;
import static dev.refinery.runtime.commit.Invariant.CATCHES_UP;
import static dev.refinery.runtime.commit.Invariant.FORMER_OWNER_COMMITS_NOTHING;
import static dev.refinery.runtime.commit.Invariant.LOG_NAMES_THE_BATCH_ANSWER;
import static dev.refinery.runtime.commit.Invariant.LOG_NEVER_GOES_BACK;
import static dev.refinery.runtime.commit.Invariant.MILD_FAULTS_KEEP_THE_STATE;
import static dev.refinery.runtime.commit.Invariant.NOTHING_IS_COMMITTED_TWICE;
import static dev.refinery.runtime.commit.Invariant.NO_LIVE_FILE_IS_MISSING;
import static dev.refinery.runtime.commit.Invariant.PAUSED_TABLE_STAYS;
import static dev.refinery.runtime.commit.Invariant.SNAPSHOT_IS_THE_BATCH_ANSWER;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import dev.refinery.runtime.commit.MemoryCatalog.Swap;
import dev.refinery.runtime.commit.StoredRows.Logged;
import dev.refinery.runtime.commit.StoredRows.Pair;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Checks each commit as it lands. It knows the input and the stored formats, and uses none of the
 * product's code.
 */
final class CommitOracle {
  static final String LOG = "commits";

  /** An archive, with each record's offset and key. */
  static final String RAW = "raw";

  /** An appended table, with the records that have no key. */
  static final String REJECTS = "rejects";

  /** An indexed table, with each key and the offset of its newest record. */
  static final String NEWEST = "newest";

  static final List<String> TABLES = List.of(REJECTS, RAW, NEWEST);
  static final long NO_KEY = -1;

  private static final Pattern NEXT_OFFSET = Pattern.compile("\"next_offset\":(\\d+)");

  private final List<Long> input;
  private final Map<String, TableMetadata> tables;
  private final StoredRows stored;
  private final MemoryFiles io;
  private final Set<String> committedFiles = new HashSet<>();
  private final Map<Long, Integer> authors = new HashMap<>();
  private final SetMultimap<Integer, String> batchesOfFormerOwners = HashMultimap.create();

  /** {@code input} has the key of each record. */
  CommitOracle(
      List<Long> input, Map<String, TableMetadata> tables, StoredRows stored, MemoryFiles io) {
    this.input = input;
    this.tables = tables;
    this.stored = stored;
    this.io = io;
  }

  /**
   * Whether the indexed table has a failing row at this offset: one comes with a key 3 at an even
   * offset, and goes with the next 0 or 2.
   */
  static boolean fails(List<Long> input, long offset) {
    boolean failing = false;
    for (int at = 0; at < offset; at++) {
      long key = input.get(at);
      failing = (key == 3 && at % 2 == 0) || (failing && key != 0 && key != 2);
    }
    return failing;
  }

  private List<Pair> batchAnswer(String table, long offset) {
    Map<Long, Long> rows = new TreeMap<>();
    for (long at = 0; at < offset; at++) {
      long key = input.get((int) at);
      if (table.equals(NEWEST) && key != NO_KEY) {
        rows.put(key, at);
      } else if (table.equals(RAW) || (table.equals(REJECTS) && key == NO_KEY)) {
        rows.put(at, key);
      }
    }
    return rows.entrySet().stream().map(row -> new Pair(row.getKey(), row.getValue())).toList();
  }

  /**
   * Checks a commit that has just landed.
   *
   * @param run runs are numbered in the order of their claims
   * @param owner whether the log was this run's at that moment
   * @param mayStartOver whether a fault has given a reason to
   */
  void landed(Swap swap, int run, boolean owner, boolean mayStartOver) {
    for (Snapshot snapshot : keepFilesOf(swap)) {
      boolean changesRows = !snapshot.operation().equals(DataOperations.REPLACE);
      if (changesRows && !owner) {
        checkFormerOwner(swap, snapshot, run);
      }
      authors.put(snapshot.snapshotId(), changesRows ? run : authorOfParent(snapshot));
      if (!swap.table().equals(LOG)) {
        checkSnapshot(swap, snapshot, changesRows);
      }
    }
    if (swap.table().equals(LOG) && swap.base() != null) {
      checkLog(stored.log(swap.base()), stored.log(swap.next()), mayStartOver);
    }
  }

  /** Returns the snapshots that a commit has added, whose files must stay from here on. */
  List<Snapshot> keepFilesOf(Swap swap) {
    List<Snapshot> added =
        swap.next().snapshots().stream()
            .filter(snapshot -> swap.base().snapshot(snapshot.snapshotId()) == null)
            .toList();
    for (Snapshot snapshot : added) {
      keep(snapshot.manifestListLocation());
      snapshot.allManifests(io).forEach(manifest -> keep(manifest.path()));
      stored.files(swap.next(), snapshot).forEach(file -> keep(file.location()));
    }
    return added;
  }

  private void keep(String file) {
    NO_LIVE_FILE_IS_MISSING.check(io.has(file), "%s was committed after it was deleted", file);
    committedFiles.add(file);
  }

  boolean isCommitted(String file) {
    return committedFiles.contains(file);
  }

  void deleting(String file) {
    NO_LIVE_FILE_IS_MISSING.check(!isCommitted(file), "%s is deleted", file);
  }

  private int authorOfParent(Snapshot snapshot) {
    return authors.getOrDefault(snapshot.parentId(), 0);
  }

  private void checkFormerOwner(Swap swap, Snapshot snapshot, int run) {
    FORMER_OWNER_COMMITS_NOTHING.check(!swap.table().equals(LOG), "it added a row to the log");
    FORMER_OWNER_COMMITS_NOTHING.check(
        authorOfParent(snapshot) <= run, "it wrote over its successor in %s", swap.table());
    batchesOfFormerOwners.put(run, batchOf(snapshot));
    FORMER_OWNER_COMMITS_NOTHING.check(
        batchesOfFormerOwners.get(run).size() == 1, "it began a batch in %s", swap.table());
  }

  private void checkSnapshot(Swap swap, Snapshot snapshot, boolean changesRows) {
    String table = swap.table();
    List<Pair> rows = stored.pairs(swap.next(), snapshot);
    NOTHING_IS_COMMITTED_TWICE.check(
        Set.copyOf(rows).size() == rows.size(), "%s holds %s", table, rows);
    NOTHING_IS_COMMITTED_TWICE.check(
        !changesRows
            || swap.base().snapshots().stream()
                .noneMatch(earlier -> batchOf(snapshot).equals(batchOf(earlier))),
        "%s had this batch already",
        table);
    Matcher offset = NEXT_OFFSET.matcher(snapshot.summary().get("refinery.offsets"));
    checkState(offset.find());
    PAUSED_TABLE_STAYS.check(
        !table.equals(NEWEST) || !fails(input, Long.parseLong(offset.group(1))),
        "it was committed at offset %s",
        offset.group(1));
    checkRows(SNAPSHOT_IS_THE_BATCH_ANSWER, table, rows, Long.parseLong(offset.group(1)));
  }

  private static @Nullable String batchOf(Snapshot snapshot) {
    return snapshot.summary().get("refinery.batch");
  }

  /** Whether another engine has written the indexed table since the snapshot that a row names. */
  private boolean isOvertaken(Logged row) {
    TableMetadata table = tables.get(NEWEST);
    Snapshot named = table.snapshot(row.snapshots().getOrDefault("shop." + NEWEST, 0L));
    return table.snapshots().stream()
        .anyMatch(
            snapshot ->
                !authors.containsKey(snapshot.snapshotId())
                    && (named == null || snapshot.sequenceNumber() > named.sequenceNumber()));
  }

  private void checkLog(List<Logged> before, List<Logged> after, boolean mayStartOver) {
    if (after.equals(before)) {
      return;
    }
    Logged added = Iterables.getLast(after);
    LOG_NEVER_GOES_BACK.check(
        after.subList(0, after.size() - 1).equals(before) && added.id() == after.size(),
        "%s became %s",
        before,
        after);
    if (!before.isEmpty()) {
      Logged last = Iterables.getLast(before);
      LOG_NEVER_GOES_BACK.check(added.offset() >= last.offset(), "%s follows %s", added, last);
      MILD_FAULTS_KEEP_THE_STATE.check(
          mayStartOver || added.epoch().equals(last.epoch()), "commit %s starts over", added.id());
    }
    boolean paused =
        fails(input, added.offset()) || (!added.pausedAt().isEmpty() && isOvertaken(added));
    PAUSED_TABLE_STAYS.check(
        added.pausedAt().size() == (paused ? 1 : 0), "%s is wrong about its pause", added);
    if (paused) {
      checkPause(before, added);
    }
    for (String name : paused ? List.of(REJECTS, RAW) : TABLES) {
      TableMetadata table = tables.get(name);
      Snapshot named = table.snapshot(added.snapshots().get("shop." + name));
      List<Pair> rows = stored.pairs(table, named);
      checkRows(LOG_NAMES_THE_BATCH_ANSWER, name, rows, added.offset());
      LOG_NAMES_THE_BATCH_ANSWER.check(
          added.rows().get("shop." + name) == rows.size(), "%s miscounts %s", added, name);
    }
  }

  private static void checkPause(List<Logged> before, Logged added) {
    Optional<Logged> good =
        Streams.findLast(before.stream().filter(row -> row.pausedAt().isEmpty()));
    String name = "shop." + NEWEST;
    PAUSED_TABLE_STAYS.check(
        added.pausedAt().get(0).equals(good.map(Logged::id).orElse(0L))
            && Objects.equals(
                added.snapshots().get(name),
                good.map(row -> row.snapshots().get(name)).orElse(null)),
        "%s follows %s",
        added,
        good);
  }

  void checkCaughtUp() {
    long reached = Iterables.getLast(stored.log(tables.get(LOG))).offset();
    CATCHES_UP.check(reached == input.size(), "the log is at %s of %s", reached, input.size());
    for (String name : TABLES) {
      TableMetadata table = tables.get(name);
      checkRows(CATCHES_UP, name, stored.pairs(table, table.currentSnapshot()), reached);
    }
  }

  private void checkRows(Invariant invariant, String table, List<Pair> rows, long offset) {
    List<Pair> answer = batchAnswer(table, offset);
    invariant.check(
        rows.equals(answer), "at offset %s, %s holds %s, not %s", offset, table, rows, answer);
  }
}
