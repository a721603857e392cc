package dev.refinery.lake.write;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.TableName;
import java.io.Serializable;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table that a job writes.
 *
 * @param table the table as it will be once {@code layout} is committed
 * @param followed whether something reads its changes, so that deleted rows are worth keeping
 * @param retention how long an archive keeps a record; null is for ever
 * @param stored what its writer may keep, in a job that starts over
 */
public record TargetTable(
    TableName name,
    Layout layout,
    Table table,
    Kind kind,
    boolean followed,
    @Nullable Duration retention,
    Ancestry ancestry,
    @Nullable StoredFiles stored)
    implements Serializable {

  public enum Kind {
    /** Reconciled when the job starts over, and its state knows the id of each row. */
    INDEXED,
    /** Replaced when the job starts over, and only added to from then on. */
    APPENDED,
    /** Outlives the job's state: the raw layer. */
    ARCHIVE
  }

  public static TargetTable indexed(Lake lake, TableName name, Layout layout, boolean followed) {
    return replaced(lake, name, layout, Kind.INDEXED, followed);
  }

  /**
   * An indexed table that only some plans fill. It stays a target once it has been written, so that
   * a plan with no use for it leaves it empty.
   */
  public static Optional<TargetTable> onceUsed(
      Lake lake, TableName name, Layout layout, boolean used) {
    return used || lake.find(name).map(Table::currentSnapshot).isPresent()
        ? Optional.of(indexed(lake, name, layout, false))
        : Optional.empty();
  }

  public static TargetTable appended(Lake lake, TableName name, Layout layout) {
    return replaced(lake, name, layout, Kind.APPENDED, false);
  }

  public static TargetTable archive(
      Lake lake, TableName name, Layout layout, @Nullable Duration retention) {
    return new TargetTable(
        name,
        layout,
        SerializableTable.copyOf(lake.ensure(name, layout)),
        Kind.ARCHIVE,
        false,
        retention,
        Ancestry.ofSource(name.name()),
        null);
  }

  private static TargetTable replaced(
      Lake lake, TableName name, Layout layout, Kind kind, boolean followed) {
    Transaction dryRun = lake.ensure(name, layout).newTransaction();
    layout.applyTo(dryRun);
    return new TargetTable(
        name,
        layout,
        SerializableTable.copyOf(dryRun.table()),
        kind,
        followed,
        null,
        Ancestry.NONE,
        null);
  }

  public TargetTable madeFrom(Ancestry other) {
    return new TargetTable(name, layout, table, kind, followed, retention, other, stored);
  }

  public TargetTable over(StoredFiles files) {
    return new TargetTable(name, layout, table, kind, followed, retention, ancestry, files);
  }

  /** Whether it has every field of the table as that is stored, with the same id and type. */
  public boolean keepsFieldsOf(Table now) {
    return TypeUtil.indexById(table.schema().asStruct())
        .keySet()
        .containsAll(TypeUtil.indexById(now.schema().asStruct()).keySet());
  }

  public boolean indexed() {
    return kind == Kind.INDEXED;
  }

  /** Whether the job's state still describes the table, after what other writers have done. */
  public boolean fits(Table now) {
    OutsideChanges outside = OutsideChanges.of(now);
    return outside == OutsideChanges.UNTOUCHED
        || (outside == OutsideChanges.REWRITTEN && !indexed());
  }

  public RowType columns() {
    return layout.columns();
  }
}
