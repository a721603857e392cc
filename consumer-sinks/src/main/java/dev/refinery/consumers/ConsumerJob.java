package dev.refinery.consumers;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.follow.CommitReader;
import dev.refinery.runtime.follow.LogEnds;
import dev.refinery.runtime.follow.Pace;
import dev.refinery.runtime.graph.StreamEvaluator;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.runtime.job.Part;
import dev.refinery.runtime.job.Resume;
import dev.refinery.runtime.job.Reviser;
import dev.refinery.runtime.write.JobWriters;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.iceberg.Table;

/**
 * A consumer's job, ready to be built. It keeps its tables in Iceberg whatever its destinations
 * are, and those follow the tables commit by commit, so one that was away catches up by itself.
 */
public final class ConsumerJob {
  private final ConsumerPlan plan;
  private final List<TableSnapshot> inputs;
  private final JobPlan job;

  private ConsumerJob(ConsumerPlan plan, List<TableSnapshot> inputs, JobPlan job) {
    this.plan = plan;
    this.inputs = inputs;
    this.job = job;
  }

  /** Creates the tables that are missing, and finds the state to start from. */
  public static ConsumerJob prepare(ConsumerPlan plan, JobSite site) {
    Lake lake = site.lake();
    TableGraph graph = plan.graph();
    List<TargetTable> targets =
        StreamEvaluator.targets(
            graph,
            lake,
            List.of(),
            table -> plan.followsChanges(),
            table -> sourcesOf(lake.load(table)));
    Map<TableName, TableSnapshot> inputs =
        Maps.toMap(graph.upstream().keySet(), name -> TableSnapshot.head(lake, name));
    // Files are read by field id, and a column that was replaced has a new one.
    List<Part> parts =
        graph.parts(
            (table, column) -> {
              Table input = requireNonNull(inputs.get(table)).table();
              return input.uuid() + " " + input.schema().asStruct().field(column);
            });
    JobPlan job = JobPlan.of(site, plan.log(), targets, parts, Offsets.NONE, List.of());
    job = Reviser.revise(lake, job, Set.of(), part -> false);
    if (job.resume() instanceof Resume.Restores from
        && inputs.values().stream()
            .anyMatch(
                input ->
                    from.last().has(input.name())
                        && input.table().snapshot(from.last().snapshot(input.name())) == null)) {
      job = job.startingOver(Resume.Reason.INPUT_EXPIRED);
    }
    return new ConsumerJob(plan, List.copyOf(inputs.values()), job);
  }

  private static Set<String> sourcesOf(Table table) {
    return Stamp.newest(table).stream()
        .flatMap(stamp -> stamp.offsets().partitions().stream())
        .map(PartitionOffset::source)
        .collect(Collectors.toSet());
  }

  public JobPlan job() {
    return job;
  }

  /** Whether a commit of this job has read its inputs as {@code upstream} left them, or later. */
  public boolean reflects(Commit own, Commit upstream) {
    return requireNonNull(own.upstreamCommit()) >= upstream.id()
        || inputs.stream()
            .allMatch(input -> own.snapshot(input.name()) == upstream.snapshot(input.name()));
  }

  /** Whether {@code every} keeps the job at this commit for now. */
  public boolean restsAt(Commit own) {
    return pace().after(own.committedAt()).isAfter(Instant.now());
  }

  /** The last commit's time carries the pace over a restart. */
  private Pace pace() {
    return new Pace(
        job.follow() ? plan.consumer().every() : Duration.ZERO,
        job.resume() instanceof Resume.FromCheckpoint from
            ? from.last().committedAt()
            : Instant.MIN);
  }

  /** If it starts over, it then writes only the rows that differ from the stored ones. */
  public ConsumerJob reconciling(Lake lake) {
    return new ConsumerJob(plan, inputs, job.reconciling(lake, Map.of(), ""));
  }

  public StreamGraph build(StreamExecutionEnvironment env, Lake lake) {
    TableGraph graph = plan.graph();
    TableName upstreamLog = TableName.commits(graph.project());
    CommitReader reader = new CommitReader(job, upstreamLog, inputs, graph.upstream(), pace());
    Dataflow dataflow = new Dataflow();
    StreamEvaluator tables = new StreamEvaluator(lake, graph, new JobWriters(job, dataflow));
    tables.follow(reader);
    tables.addTables(Map.of());
    return tables.build(
        reader.attach(env, dataflow), Progress.LOADING, new LogEnds(upstreamLog), pace().every());
  }
}
