package dev.refinery.lake.maintain;

import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.files.CompactionPolicy;
import dev.refinery.lake.files.StoredFile;
import dev.refinery.lake.files.TableFiles;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.DateTimeUtil;

/** Maintains a table that no index points into, so that its files can change at any time. */
record AppendedTable(TableName name, Table table) {

  /** Merging holds up the next commit. */
  private static final long COMPACTED_ROWS_MAX = 200_000;

  /** Merges small files. */
  void compact(CompactionPolicy policy) {
    List<StoredFile> sameSpec =
        files(table.newScan()).stream()
            .filter(file -> file.data().specId() == table.spec().specId())
            .toList();
    List<StoredFile> chosen = policy.chooseInAnyOrder(sameSpec, table.spec(), COMPACTED_ROWS_MAX);
    if (chosen.isEmpty()) {
      return;
    }
    TableChange change = new TableChange(name, table, stamp());
    RewriteFiles rewrite = change.transaction().newRewrite().validateFromSnapshot(head());
    chosen.forEach(file -> rewrite.deleteFile(file.data()));
    copy(chosen, row -> true).forEach(rewrite::addFile);
    change.add(rewrite);
    change.commit();
  }

  /**
   * Deletes the rows from before {@code cutoff}, once the oldest is {@code slack} past it, so that
   * a file is not written again for every row that comes of age.
   *
   * @param before which rows are from before a time
   * @param expired sees each deleted row
   * @param beforeCommit may add to the same transaction
   */
  void expire(
      Function<Instant, Expression> before,
      Instant cutoff,
      Duration slack,
      Consumer<RowData> expired,
      Consumer<TableChange> beforeCommit) {
    if (filesWith(before.apply(cutoff.minus(slack))).findAny().isEmpty()) {
      return;
    }
    List<StoredFile> due = filesWith(before.apply(cutoff)).toList();
    Predicate<RowData> isDue = test(before.apply(cutoff), table.schema());
    AtomicLong deleted = new AtomicLong();
    List<DataFile> kept =
        copy(
            due,
            row -> {
              boolean keep = !isDue.test(row);
              if (!keep) {
                deleted.incrementAndGet();
                expired.accept(row);
              }
              return keep;
            });
    TableChange change =
        new TableChange(name, table, stamp().withRows(stamp().rows() - deleted.get()));
    OverwriteFiles overwrite = change.transaction().newOverwrite();
    due.forEach(file -> overwrite.deleteFile(file.data()));
    kept.forEach(overwrite::addFile);
    change.add(overwrite);
    beforeCommit.accept(change);
    change.commit();
  }

  static Expression before(String column, Instant time) {
    return Expressions.lessThan(column, DateTimeUtil.microsFromInstant(time));
  }

  /** A file's bounds can rule it out, but it may have none, so its rows decide. */
  private Stream<StoredFile> filesWith(Expression filter) {
    Schema columns =
        TypeUtil.select(
            table.schema(),
            Binder.boundReferences(table.schema().asStruct(), List.of(filter), true));
    RowReader reader = new RowReader(table, columns);
    Predicate<RowData> matches = test(filter, columns);
    return files(table.newScan().filter(filter)).stream()
        .filter(
            file -> {
              AtomicBoolean found = new AtomicBoolean();
              reader.read(file.task(table), row -> found.set(found.get() || matches.test(row)));
              return found.get();
            });
  }

  private static Predicate<RowData> test(Expression filter, Schema columns) {
    Evaluator evaluator = new Evaluator(columns.asStruct(), filter);
    RowDataWrapper wrapper =
        new RowDataWrapper(FlinkSchemaUtil.convert(columns), columns.asStruct());
    return row -> evaluator.eval(wrapper.wrap(row));
  }

  private List<DataFile> copy(List<StoredFile> files, Predicate<RowData> keep) {
    RowReader reader = new RowReader(table, table.schema());
    try (TableFiles writer = new TableFiles(table, reader.columns())) {
      for (StoredFile file : files) {
        reader.read(
            file.task(table),
            row -> {
              if (keep.test(row)) {
                writer.append(row);
              }
            });
      }
      return writer.finish();
    }
  }

  /** Oldest first, so that merged files keep their rows in the order of arrival. */
  private List<StoredFile> files(TableScan scan) {
    return TableSnapshot.tasks(scan.useSnapshot(head())).stream()
        .sorted(
            Comparator.comparingLong(
                task -> Objects.requireNonNullElse(task.file().dataSequenceNumber(), 0L)))
        .map(task -> new StoredFile(task.file(), task.deletes()))
        .toList();
  }

  private long head() {
    return table.currentSnapshot().snapshotId();
  }

  Stamp stamp() {
    return Stamp.newest(table).orElseThrow();
  }
}
