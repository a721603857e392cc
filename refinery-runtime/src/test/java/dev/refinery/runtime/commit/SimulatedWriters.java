package dev.refinery.runtime.commit;

import static dev.refinery.runtime.commit.CommitOracle.NEWEST;
import static dev.refinery.runtime.commit.CommitOracle.NO_KEY;
import static dev.refinery.runtime.commit.CommitOracle.RAW;
import static dev.refinery.runtime.commit.CommitOracle.REJECTS;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.TableName;
import dev.refinery.lake.files.StoredFile;
import dev.refinery.lake.files.TableFiles;
import dev.refinery.lake.write.Ancestry;
import dev.refinery.lake.write.StoredFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.commit.StoredRows.Pair;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Part;
import dev.refinery.runtime.job.Resume;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;

/** Stands in for the operators before the committer: turns records into files, and reports them. */
final class SimulatedWriters {
  private static final RowType COLUMNS = RowType.of(new BigIntType(), new BigIntType());
  private static final Layout LAYOUT = Layout.unpartitioned(COLUMNS);

  /** Where a key's row is. */
  record Slot(Pair row, DataFile file, int position) {}

  /** What a checkpoint keeps; {@code files} are those of the indexed table. */
  record State(long offset, String uid, Map<Long, Slot> index, List<ContentFile<?>> files) {
    static final State EMPTY = new State(0, "", Map.of(), List.of());
  }

  private final JobPlan plan;
  private final List<Long> input;
  private final StoredRows stored;
  private final Map<Long, Slot> index;
  private final List<ContentFile<?>> files;
  private final String uid;
  private long offset;
  private boolean moved;
  private boolean reconciles;

  SimulatedWriters(JobPlan plan, State state, List<Long> input, StoredRows stored) {
    this.plan = plan;
    this.input = input;
    this.stored = stored;
    offset = state.offset();
    uid = plan.generations().uidPrefix(Part.ofTable(NEWEST));
    reconciles = !uid.equals(state.uid());
    index = new TreeMap<>(reconciles ? Map.of() : state.index());
    files = new ArrayList<>(reconciles ? List.of() : state.files());
    moved = state == State.EMPTY;
  }

  static TableName name(String table) {
    return new TableName("shop", table);
  }

  static List<TargetTable> targets(Lake lake) {
    return List.of(
        TargetTable.appended(lake, name(REJECTS), LAYOUT).madeFrom(Ancestry.ofSource(RAW)),
        TargetTable.archive(lake, name(RAW), LAYOUT, null),
        TargetTable.indexed(lake, name(NEWEST), LAYOUT, false)
            .madeFrom(new Ancestry(Set.of(RAW), Set.of(), Set.of(name(NEWEST)))));
  }

  /** Only the indexed table's definition changes, so the others can go on without it. */
  static List<Part> parts(String definition) {
    String source = Part.ofSource(RAW);
    return List.of(
        new Part(source, "", List.of(name(RAW), name(REJECTS)), Set.of()),
        new Part(Part.ofTable(NEWEST), definition, List.of(name(NEWEST)), Set.of(source)));
  }

  long offset() {
    return offset;
  }

  /** Reads up to {@code count} records, and first all that the archive holds. */
  void read(int count, long checkpoint, Consumer<WriterReport> committer) {
    long archived = plan.commits().archived().next(RAW, 0);
    long end = Math.min(input.size(), Math.max(offset, archived) + count);
    moved |= end > offset;
    List<Pair> records =
        LongStream.range(offset, end).mapToObj(at -> new Pair(at, input.get((int) at))).toList();
    offset = end;
    append(RAW, records.stream().filter(r -> r.key() >= archived).toList(), checkpoint, committer);
    append(
        REJECTS, records.stream().filter(r -> r.value() == NO_KEY).toList(), checkpoint, committer);
    Map<Long, Pair> newest = new TreeMap<>();
    if (reconciles && plan.resume() instanceof Resume.Revise revise) {
      // As a seed does, it takes its input as of the commit that was planned against.
      for (long at = 0; at < revise.last().offsets().next(RAW, 0); at++) {
        newest.put(input.get((int) at), new Pair(input.get((int) at), at));
      }
    }
    records.forEach(record -> newest.put(record.value(), new Pair(record.value(), record.key())));
    newest.remove(NO_KEY);
    StoredFiles before = plan.target(name(NEWEST)).stored();
    if (reconciles && before != null) {
      keep(before, newest, checkpoint, committer);
    }
    reconciles = false;
    if (CommitOracle.fails(input, offset)) {
      committer.accept(new WriterReport.Failing(name(NEWEST), checkpoint, 1, Map.of()));
    }
    if (!newest.isEmpty()) {
      committer.accept(upsert(List.copyOf(newest.values()), checkpoint));
    }
    if (moved) {
      PartitionOffset reached = new PartitionOffset(RAW, "", "", 0, offset, 0, 0, offset);
      committer.accept(new WriterReport.Reached(new Offsets(List.of(reached))));
      moved = false;
    }
  }

  /**
   * Keeps each stored file whose rows have all come out the same, and takes those from {@code
   * rows}.
   */
  private void keep(
      StoredFiles before, Map<Long, Pair> rows, long checkpoint, Consumer<WriterReport> committer) {
    for (StoredFile file : before.files()) {
      List<Pair> held = stored.pairs(file.data());
      if (file.deletes().isEmpty() && rows.values().containsAll(held)) {
        rows.values().removeAll(held);
        files.add(file.data());
        index(file.data(), held);
        committer.accept(
            new WriterReport.Kept(
                name(NEWEST),
                checkpoint,
                before.snapshot(),
                List.of(file.data().location()),
                held.size()));
      }
    }
  }

  /** Writes real files, as the product's maintenance merges them. */
  private void append(
      String table, List<Pair> rows, long checkpoint, Consumer<WriterReport> committer) {
    try (TableFiles writer = new TableFiles(plan.target(name(table)).table(), COLUMNS)) {
      rows.forEach(row -> writer.append(GenericRowData.of(row.key(), row.value())));
      for (DataFile file : writer.finish()) {
        List<ContentFile<?>> added = List.of(stored.wrote(file, rows));
        committer.accept(new WriterReport.Written(name(table), checkpoint, added, List.of(), null));
      }
    }
  }

  private WriterReport upsert(List<Pair> rows, long checkpoint) {
    List<ContentFile<?>> added = new ArrayList<>();
    for (Pair row : rows) {
      Slot old = index.get(row.key());
      if (old != null) {
        added.add(stored.deletes(old.file(), Set.of(old.position())));
      }
    }
    added.add(write(rows));
    files.addAll(added);
    return new WriterReport.Written(name(NEWEST), checkpoint, added, List.of(), null);
  }

  /** Merges the indexed table's files, as its writer does at a barrier. */
  void compact(long checkpoint, Consumer<WriterReport> committer) {
    if (files.size() > 1) {
      List<ContentFile<?>> removed = List.copyOf(files);
      files.clear();
      files.add(write(index.values().stream().map(Slot::row).toList()));
      committer.accept(
          new WriterReport.Compacted(name(NEWEST), checkpoint, List.copyOf(files), removed));
    }
  }

  private DataFile write(List<Pair> rows) {
    return index(stored.data(rows), rows);
  }

  private DataFile index(DataFile file, List<Pair> rows) {
    for (int position = 0; position < rows.size(); position++) {
      index.put(rows.get(position).key(), new Slot(rows.get(position), file, position));
    }
    return file;
  }

  State state() {
    return new State(offset, uid, Map.copyOf(index), List.copyOf(files));
  }
}
