package dev.refinery.runtime.graph;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.follow.CommitReader;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Part;
import dev.refinery.runtime.job.Resume;
import dev.refinery.runtime.sql.Projection;
import dev.refinery.runtime.write.JobWriters;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Table;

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

  /** Some columns of one of the job's tables, for the part that is being built. */
  Flow read(TableNode table, Flow changelog, List<String> columns) {
    Flow changes = Projection.of(changelog, columns);
    if (!job.keeps(table.part()) || job.keeps(writers.part())) {
      return changes;
    }
    Table planned = job.target(table.name()).table();
    RowKey key = writers.keyOf(table.name());
    return seeded(
        changes,
        table.name(),
        planned,
        key == null ? Seed.Share.any() : Seed.Share.byKey(planned, key));
  }

  /** The same of a table of another job. One that is new to this job comes whole by itself. */
  Flow read(CommitReader upstream, TableName table, List<String> columns) {
    Flow changes = upstream.changes(writers.dataflow(), table, columns);
    return job.resume() instanceof Resume.Revise revise
            && revise.last().has(table)
            && !job.keeps(writers.part())
        ? seeded(changes, table, upstream.planned(table), Seed.Share.allTo(upstream.routeOf(table)))
        : changes;
  }

  /**
   * The changes that the rejects need besides those that their sources and tables emit. If their
   * writer goes on, it loses the rows of each that does not. If not, it gets those of the others.
   */
  Flow ofRejects(TableNode.Rejected rejects) {
    boolean goesOn = job.keeps(Part.REJECTS);
    Flow nothing = writers.dataflow().empty(rejects.columns());
    if (!(job.resume() instanceof Resume.Revise revise)
        || revise.last().rows(rejects.name()) == 0
        || (goesOn && rejects.isAppended())) {
      return nothing;
    }
    Set<String> kept = new HashSet<>();
    rejects.sources().stream().filter(name -> job.keeps(Part.ofSource(name))).forEach(kept::add);
    rejects.ruled().stream()
        .filter(table -> job.keeps(table.part()))
        .forEach(table -> kept.add(table.name().name()));
    Seed seed =
        seedOf(
            rejects.name(),
            job.target(rejects.name()).table(),
            rejects.columns(),
            Seed.Share.any());
    return writers
        .dataflow()
        .start(seed, nextUid(), rejects.columns())
        .apply(
            (row, out) -> {
              if (kept.contains(row.getString(0).toString()) != goesOn) {
                row.setRowKind(goesOn ? RowKind.DELETE : RowKind.INSERT);
                out.emit(row);
              }
            },
            rejects.columns());
  }

  private Flow seeded(Flow changes, TableName name, Table planned, Seed.Share share) {
    return changes.through(
        seedOf(name, planned, changes.columns(), share), nextUid(), changes.columns());
  }

  private Seed seedOf(TableName name, Table planned, RowType columns, Seed.Share share) {
    Commit last = ((Resume.Revise) job.resume()).last();
    long commit = job.writes(name) ? last.id() : requireNonNull(last.upstreamCommit());
    TableSnapshot stored =
        TableSnapshot.inCommit(name, lake.load(name), last.snapshot(name), commit)
            .orElseThrow(() -> PlanOutdated.changedByAnother(name));
    return new Seed(planned, stored, columns, share);
  }

  /** A part that goes on may have had a seed in an earlier revision. */
  private String nextUid() {
    return "seed/" + job.resume().epoch() + "/" + count++;
  }
}
