package dev.refinery.runtime.graph;

import dev.refinery.lake.Lake;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.runtime.follow.Ticks;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Part;
import dev.refinery.runtime.job.Resume;
import dev.refinery.runtime.sql.Projection;
import dev.refinery.runtime.write.JobWriters;
import dev.refinery.sql.session.Feed;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;

/** In a revision, gives the parts that start over what the others will not emit again. */
final class Seeds {
  private final Lake lake;
  private final JobWriters writers;
  private final JobPlan job;
  private int count;

  Seeds(Lake lake, JobWriters writers) {
    this.lake = lake;
    this.writers = writers;
    job = writers.job();
  }

  /** Some columns of a table, for the part that is being built. */
  Feed.Rows read(TableNode table, DataStream<RowData> changelog, List<String> columns) {
    Feed.Rows changes = Projection.attach(changelog, columns);
    return job.keeps(table.part()) && !job.keeps(writers.part())
        ? new Feed.Rows(seeded(changes.stream(), table.name(), columns, true), changes.table())
        : changes;
  }

  /**
   * The changes that the rejects need besides those that their sources and tables emit. If their
   * writer goes on, it loses the rows of each that does not. If not, it gets those of the others.
   */
  Optional<DataStream<RowData>> ofRejects(
      StreamExecutionEnvironment env, TableNode.Rejected rejects) {
    boolean goesOn = job.keeps(Part.REJECTS);
    if (!(job.resume() instanceof Resume.Revise revise)
        || revise.last().rows(rejects.name()) == 0
        || (goesOn && rejects.isAppended())) {
      return Optional.empty();
    }
    Set<String> kept = new HashSet<>();
    rejects.sources().stream().filter(name -> job.keeps(Part.ofSource(name))).forEach(kept::add);
    rejects.ruled().stream()
        .filter(table -> job.keeps(table.part()))
        .forEach(table -> kept.add(table.name().name()));
    InternalTypeInfo<RowData> type = InternalTypeInfo.of(rejects.columns());
    DataStream<RowData> nothing =
        Ticks.once(env, "seed/rejects").flatMap((Boolean tick, Collector<RowData> out) -> {}, type);
    return Optional.of(
        seeded(nothing, rejects.name(), rejects.columns().getFieldNames(), false)
            .flatMap(
                (RowData row, Collector<RowData> out) -> {
                  if (kept.contains(row.getString(0).toString()) != goesOn) {
                    row.setRowKind(goesOn ? RowKind.DELETE : RowKind.INSERT);
                    out.collect(row);
                  }
                },
                type));
  }

  private DataStream<RowData> seeded(
      DataStream<RowData> changes, TableName name, List<String> columns, boolean byKey) {
    Resume.Revise revise = (Resume.Revise) job.resume();
    TableSnapshot stored =
        TableSnapshot.inCommit(name, lake.load(name), revise.last())
            .orElseThrow(() -> PlanOutdated.changedByAnother(name));
    // A part that goes on may have had a seed in an earlier revision.
    String uid = "seed/" + revise.epoch() + "/" + count++;
    return Seed.attach(
        changes, job.target(name), stored, columns, byKey ? writers.keyOf(name) : null, uid);
  }
}
