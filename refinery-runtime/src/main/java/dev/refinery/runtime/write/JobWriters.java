package dev.refinery.runtime.write;

import dev.refinery.lake.TableName;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Part;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job as it is being wired: its dataflow, and its tables' writers. */
public final class JobWriters {
  private final JobPlan job;
  private final Dataflow dataflow;
  private final Map<TableName, RowKey> keys = new HashMap<>();
  private String part = "";

  public JobWriters(JobPlan job, Dataflow dataflow) {
    this.job = job;
    this.dataflow = dataflow;
  }

  public JobPlan job() {
    return job;
  }

  public Dataflow dataflow() {
    return dataflow;
  }

  /** The steps from here on are of this {@link Part}, and their uids name its generation. */
  public void begin(String name) {
    part = name;
    dataflow.beginPart(job.generations().uidPrefix(name), !job.startsOver(name));
  }

  /** The one that is being built. */
  public String part() {
    return part;
  }

  /** Notes by which key a table's rows come to its writer's subtasks. */
  public void keyed(TableName table, RowKey key) {
    keys.put(table, key);
  }

  /** Null for a table that is only appended to. */
  public @Nullable RowKey keyOf(TableName table) {
    return keys.get(table);
  }

  /** Writes a changelog to one of the job's tables, and returns it netted. */
  public Flow write(Flow changes, TableName table, List<String> keyColumns) {
    TargetTable target = job.target(table);
    RowKey key = RowKey.of(target.columns(), keyColumns);
    keyed(table, key);
    return new NettingWriter(target, key, job.follow())
        .attach(changes.as(target.columns()), new Routing.ByKey(key), target);
  }

  /** The same for a table without a key that no SQL reads, and whose writer outlives its inputs. */
  public void writeLast(Flow changes, TableName table) {
    TargetTable target = job.target(table);
    RowKey key = RowKey.of(target.columns(), List.of());
    dataflow.exchangeLast(
        new NettingWriter(target, key, job.follow()),
        table + "/write",
        target.columns(),
        changes.as(target.columns()).routed(new Routing.ByKey(key)));
  }
}
