package dev.refinery.runtime.follow;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.runtime.write.JobWriters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.apache.iceberg.Schema;

/**
 * Streams tables as of one commit of phase 1, then the difference to each later one.
 *
 * <p>Every checkpoint falls on a commit. One operator emits all the files of a step while it
 * handles a single element, and each file is read while its reader handles that one element, so no
 * barrier can come between two rows of a step.
 */
public final class CommitReader {
  /** The accumulator with the id of the newest commit that has been read. */
  public static final String REACHED = "reached-commit";

  private final Map<TableName, TableSnapshot> tables;
  private final SingleOutputStreamOperator<RoutedChange> changes;

  /** Follows these tables, while the columns that it {@code reads} are as in these snapshots. */
  public CommitReader(
      StreamExecutionEnvironment env,
      LakeAddress lake,
      TableName log,
      TableName ownLog,
      List<TableSnapshot> tables,
      Map<TableName, Set<String>> reads,
      Pace pace) {
    this.tables = Maps.uniqueIndex(tables, TableSnapshot::name);
    Map<TableName, Schema> used = new LinkedHashMap<>();
    tables.forEach(
        table ->
            used.put(
                table.name(),
                new Schema(
                    table.schema().columns().stream()
                        .filter(
                            column ->
                                requireNonNull(reads.get(table.name())).contains(column.name()))
                        .toList())));
    changes =
        Ticks.attach(env, "commits")
            .setParallelism(1)
            .transform(
                "Follow commits",
                new JavaSerialized<>(RoutedChange.class),
                new FollowCommits(lake, log, ownLog, used, pace))
            .uid("commits/follow")
            .setParallelism(1);
  }

  public RowType columnsOf(TableName table) {
    return requireNonNull(tables.get(table)).columns();
  }

  /** The changelog of the named columns of one table. */
  public DataStream<RowData> changes(TableName table, List<String> columns) {
    RowReader reader = requireNonNull(tables.get(table)).reader(columns);
    return changes
        .filter(change -> change.table().equals(table))
        .setParallelism(1)
        .partitionCustom((Integer route, int subtasks) -> route % subtasks, RoutedChange::route)
        .flatMap(
            (RoutedChange routed, Collector<RowData> out) ->
                reader.read(routed.change(), out::collect),
            InternalTypeInfo.of(reader.columns()))
        .name("Read " + table);
  }

  /** Tells the committer which commit the rows so far add up to. */
  public void reportTo(JobWriters writers) {
    writers.add(changes);
  }
}
