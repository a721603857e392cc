package dev.refinery.job.raw;

import dev.refinery.lake.KeptFiles;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;

/** A source's raw table. */
public final class RawLayer {
  private static final Layout LAYOUT = Layout.unpartitioned(RawRecords.COLUMNS);

  private static final Layout WITH_SCHEMAS =
      Layout.unpartitioned(
          new RowType(
              false,
              Stream.concat(RawRecords.COLUMNS.getFields().stream(), RawSchemas.COLUMNS.stream())
                  .toList()));

  private RawLayer() {}

  /** Creates the table, or gives it the columns that a change of the source's format needs. */
  private static Table ensure(Lake lake, TableName name, Source source) {
    boolean needsSchemas = source.format().needsRegistry();
    Table table = lake.ensure(name, needsSchemas ? WITH_SCHEMAS : LAYOUT);
    if (needsSchemas && !RawSchemas.areNamedIn(table)) {
      UpdateSchema update = table.updateSchema();
      RawSchemas.COLUMNS.forEach(
          column -> update.addColumn(column.getName(), Types.StringType.get()));
      update.commit();
      table.refresh();
    }
    return table;
  }

  /** The table, with a place for its {@link KeptFiles}. */
  static Table forWriting(Lake lake, String project, Source source) {
    TableName name = TableName.raw(project, source.name());
    Table table = ensure(lake, name, source);
    KeptFiles.settle(lake, name, table);
    return table;
  }

  /** The records of a source that is waiting have not been applied yet, so none of them expires. */
  public static TargetTable target(Lake lake, String project, Source source, boolean waiting) {
    Duration retention = waiting ? null : source.retain().raw();
    TableName name = TableName.raw(project, source.name());
    Layout layout =
        RawSchemas.areNamedIn(forWriting(lake, project, source)) ? WITH_SCHEMAS : LAYOUT;
    return TargetTable.archive(lake, name, layout, retention);
  }

  /** What the raw table holds, which is where reading Kafka goes on. */
  public static Offsets offsets(Lake lake, String project, Source source) {
    TableName name = TableName.raw(project, source.name());
    Offsets stamped =
        lake.find(name)
            .flatMap(Stamp::newest)
            .map(stamp -> stamp.offsets().of(source.name()))
            .orElse(Offsets.NONE);
    // Only the log has a commit that passed nothing but markers or aborted records.
    Offsets logged =
        CommitLog.last(lake, TableName.commits(project))
            .map(commit -> commit.offsets().of(source.name()))
            .orElse(Offsets.NONE);
    return !stamped.partitions().isEmpty() && logged.records() == stamped.records()
        ? stamped.max(logged)
        : stamped;
  }

  public static TableSnapshot head(Lake lake, String project, Source source) {
    TableName name = TableName.raw(project, source.name());
    return TableSnapshot.head(name, ensure(lake, name, source));
  }

  /** The files that may hold records from {@code from} to the end of the archive. */
  public static List<FileScanTask> filesBetween(TableSnapshot raw, Offsets from, Offsets archived) {
    Expression after = Expressions.alwaysFalse();
    for (PartitionOffset end : archived.partitions()) {
      after =
          Expressions.or(
              after,
              Expressions.and(
                  Expressions.equal(PositionColumns.PARTITION, end.partition()),
                  Expressions.greaterThanOrEqual(
                      PositionColumns.OFFSET, from.next(end.source(), end.partition()))));
    }
    return TableSnapshot.tasks(raw.table().newScan().filter(after).ignoreResiduals());
  }
}
