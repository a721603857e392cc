package dev.refinery.lake.read;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table as of one snapshot.
 *
 * @param snapshot null for a table that nothing has been committed to
 */
public record TableSnapshot(TableName name, Table table, @Nullable Snapshot snapshot) {

  public static TableSnapshot head(TableName name, Table table) {
    return new TableSnapshot(name, table, table.currentSnapshot());
  }

  public static TableSnapshot head(Lake lake, TableName name) {
    return head(name, lake.load(name));
  }

  /** The head of a table that may not exist. */
  public static Optional<TableSnapshot> find(Lake lake, TableName name) {
    return lake.find(name).map(table -> head(name, table));
  }

  /** The snapshot with this id; empty once it has expired. */
  public static Optional<TableSnapshot> at(TableName name, Table table, long snapshotId) {
    return Optional.ofNullable(table.snapshot(snapshotId))
        .map(snapshot -> new TableSnapshot(name, table, snapshot));
  }

  /**
   * The table as a commit left it. Where that snapshot has expired, the head stands in for it if no
   * later commit has touched the table: only maintenance has, ours or another engine's.
   */
  public static Optional<TableSnapshot> inCommit(TableName name, Table table, Commit commit) {
    return inCommit(name, table, commit.snapshot(name), commit.id());
  }

  /** The same for a snapshot that another job has read, as of the commit with this id. */
  public static Optional<TableSnapshot> inCommit(
      TableName name, Table table, long snapshotId, long commit) {
    return at(name, table, snapshotId)
        .or(
            () ->
                Stamp.newest(table)
                    .filter(stamp -> stamp.commit() <= commit)
                    .map(stamp -> head(name, table)));
  }

  /**
   * What readers see of a table when {@code last} is its job's newest commit. The job's own later
   * snapshots are not part of a whole cut yet, but what another writer did counts at once.
   */
  public static TableSnapshot asOf(Lake lake, TableName name, Optional<Commit> last) {
    Table table = lake.load(name);
    Optional<Stamp> head = Stamp.of(table.currentSnapshot());
    return last.filter(commit -> commit.has(name))
        .filter(commit -> head.isPresent() && head.get().commit() > commit.id())
        .flatMap(commit -> at(name, table, commit.snapshot(name)))
        .orElseGet(() -> head(name, table));
  }

  /** Another snapshot of the table, unless it has expired or its files have other field ids. */
  public Optional<TableSnapshot> earlier(long snapshotId) {
    return at(name, table, snapshotId).filter(other -> other.schema().sameSchema(schema()));
  }

  public Schema schema() {
    return snapshot == null ? table.schema() : SnapshotUtil.schemaFor(table, snapshot.snapshotId());
  }

  public RowType columns() {
    return FlinkSchemaUtil.convert(schema());
  }

  public RowReader reader() {
    return new RowReader(table, schema());
  }

  /** A reader of the named columns, in that order. */
  public RowReader reader(List<String> columns) {
    Types.StructType struct = schema().asStruct();
    return new RowReader(table, new Schema(columns.stream().map(struct::field).toList()));
  }

  public List<FileScanTask> files() {
    return files(Expressions.alwaysTrue());
  }

  /** The files that may hold a row that matches. Reading one can give other rows too. */
  public List<FileScanTask> files(Expression filter) {
    return snapshot == null
        ? List.of()
        : tasks(table.newScan().useSnapshot(snapshot.snapshotId()).filter(filter));
  }

  /** Gives every row, on the caller's thread. Rows are reused. */
  public void forEach(Consumer<RowData> rows) {
    forEach(reader(), rows);
  }

  /** The same of the named columns. */
  public void forEach(List<String> columns, Consumer<RowData> rows) {
    forEach(reader(columns), rows);
  }

  private void forEach(RowReader reader, Consumer<RowData> rows) {
    files().forEach(file -> reader.read(file, rows));
  }

  /** The files that differ from an earlier snapshot, or all of them when there is none. */
  public List<FileChange> changesSince(@Nullable TableSnapshot earlier) {
    if (earlier != null && Objects.equals(earlier.snapshot, snapshot)) {
      return List.of();
    }
    Map<String, FileScanTask> gone = new LinkedHashMap<>();
    if (earlier != null) {
      earlier.files().forEach(file -> gone.put(file.file().location(), file));
    }
    List<FileChange> changes = new ArrayList<>();
    for (FileScanTask file : files()) {
      FileScanTask before = gone.remove(file.file().location());
      if (before == null || !deleteFiles(before).equals(deleteFiles(file))) {
        changes.add(new FileChange(before, file));
      }
    }
    gone.values().forEach(file -> changes.add(new FileChange(file, null)));
    return changes;
  }

  /** A bounded, parallel read. */
  public DataStream<RowData> scan(StreamExecutionEnvironment env) {
    return scan(env, columns().getFieldNames());
  }

  /** The same of the named columns. */
  public DataStream<RowData> scan(StreamExecutionEnvironment env, List<String> columns) {
    return scan(env, columns, files());
  }

  /** The same of some of its files. */
  public DataStream<RowData> scan(
      StreamExecutionEnvironment env, List<String> columns, List<FileScanTask> chosen) {
    RowReader reader = reader(columns);
    List<FileChange> files = chosen.stream().map(file -> new FileChange(null, file)).toList();
    // A sequence cannot be empty, so it has one number to spare.
    return env.fromSequence(0, files.size())
        .flatMap(
            (Long index, Collector<RowData> out) -> {
              if (index < files.size()) {
                reader.read(files.get(index.intValue()), out::collect);
              }
            },
            InternalTypeInfo.of(reader.columns()))
        .name("Read " + name);
  }

  public static List<FileScanTask> tasks(TableScan scan) {
    try (CloseableIterable<FileScanTask> tasks = scan.planWith(Lake.SAME_THREAD).planFiles()) {
      return Lists.newArrayList(tasks);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Differs between lists that do not give the same rows from the same files. */
  public static String digest(List<FileScanTask> files) {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    files.forEach(
        file ->
            hasher.putUnencodedChars(file.file().location() + new TreeSet<>(deleteFiles(file))));
    return hasher.hash().toString();
  }

  private static Set<String> deleteFiles(FileScanTask file) {
    return file.deletes().stream().map(DeleteFile::location).collect(Collectors.toSet());
  }
}
