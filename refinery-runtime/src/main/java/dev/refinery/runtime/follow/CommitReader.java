package dev.refinery.runtime.follow;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Inlet;
import dev.refinery.runtime.job.JobPlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;

/**
 * Streams tables as of one commit of phase 1, then the difference to each later one.
 *
 * <p>Once the first load is whole, every checkpoint falls on a commit. One operator emits all the
 * files of a step while it handles a single element, and each file is read while its reader handles
 * that one element, so no barrier can come between two rows of a step.
 */
public final class CommitReader {
  /** The accumulator with the id of the newest commit that has been read. */
  public static final String REACHED = "reached-commit";

  private final Map<TableName, TableSnapshot> tables;
  private final FollowCommits follower;

  /** Follows these tables, while the columns that it {@code reads} are as in these snapshots. */
  public CommitReader(
      JobPlan job,
      TableName log,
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
    follower =
        new FollowCommits(
            job.commits().lake(), log, job.commits().log(), used, pace, job.resume().epoch());
  }

  /** The job's input. */
  public DataStream<? extends Inlet.Message> attach(
      StreamExecutionEnvironment env, Dataflow dataflow) {
    dataflow.start(new Reporting(), null, RowType.of());
    return Ticks.once(env, "commits")
        .setParallelism(1)
        .transform("Follow commits", new JavaSerialized<>(CommitMessage.class), follower)
        .uid("commits/follow")
        .setParallelism(1)
        .setBufferTimeout(0)
        .partitionCustom((Integer route, int subtasks) -> route % subtasks, CommitMessage::route);
  }

  /** The changelog of the named columns of one table. */
  public Flow changes(Dataflow dataflow, TableName table, List<String> columns) {
    RowReader reader = requireNonNull(tables.get(table)).reader(columns);
    return dataflow.start(new Reading(table, reader), null, reader.columns());
  }

  /** The table, with the columns that the job was planned for. */
  public Table planned(TableName table) {
    return SerializableTable.copyOf(requireNonNull(tables.get(table)).table());
  }

  /** After the first load, all changes of the table have this route. */
  public int routeOf(TableName table) {
    return follower.routeOf(table);
  }

  private static final class Reading extends Inlet<CommitMessage.File> {
    private static final long serialVersionUID = 1L;

    private final RowReader reader;

    Reading(TableName table, RowReader reader) {
      super(table.toString(), CommitMessage.File.class);
      this.reader = reader;
    }

    @Override
    protected void accept(CommitMessage.File file) {
      reader.read(file.change(), context::emit);
    }
  }

  private static final class Reporting extends Inlet<CommitMessage.Step> {
    private static final long serialVersionUID = 1L;

    Reporting() {
      super(CommitMessage.Step.INLET, CommitMessage.Step.class);
    }

    @Override
    protected void accept(CommitMessage.Step step) {
      context.report(step.reached());
    }
  }
}
