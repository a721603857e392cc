package dev.refinery.runtime.graph;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Ancestry;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.commit.Committer;
import dev.refinery.runtime.commit.JobMetrics;
import dev.refinery.runtime.commit.Upstream;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Inlet;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.flow.Stages;
import dev.refinery.runtime.follow.CommitReader;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Part;
import dev.refinery.runtime.sql.StreamingSql;
import dev.refinery.runtime.write.AppendWriter;
import dev.refinery.runtime.write.JobWriters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * Makes a streaming job of a {@link TableGraph}: its SQL, a writer for each table, one committer.
 */
public final class StreamEvaluator {
  private final TableGraph graph;
  private final JobPlan job;
  private final StreamingSql sql;
  private final JobWriters writers;
  private final Seeds seeds;
  private final Map<String, Function<List<String>, Flow>> readable = new HashMap<>();

  public StreamEvaluator(Lake lake, TableGraph graph, JobWriters writers) {
    seeds = new Seeds(lake, writers);
    this.graph = graph;
    this.writers = writers;
    job = writers.job();
    sql =
        new StreamingSql(
            writers.dataflow(),
            graph.namespace(),
            (table, columns) -> requireNonNull(readable.get(table), table).apply(columns),
            job.clock());
  }

  /**
   * The tables that the job writes, in the order of their commits. Missing ones are created.
   *
   * @param ofSources those that the sources' own writers keep
   * @param followed whether something reads a table's changes
   * @param sourcesOf the sources that a table of another job is made from
   */
  public static List<TargetTable> targets(
      TableGraph graph,
      Lake lake,
      List<TargetTable> ofSources,
      Predicate<TableName> followed,
      Function<TableName, Set<String>> sourcesOf) {
    Map<TableName, Ancestry> ancestries = graph.ancestries(sourcesOf);
    List<TargetTable> targets = new ArrayList<>();
    TableNode.Rejected rejects = graph.rejects();
    if (rejects.isAppended()) {
      targets.add(TargetTable.appended(lake, rejects.name(), rejects.layout()));
    } else {
      TargetTable.onceUsed(lake, rejects.name(), rejects.layout(), rejects.wanted())
          .ifPresent(targets::add);
    }
    TableNode.Orphans orphans = graph.orphans();
    TargetTable.onceUsed(
            lake, orphans.name(), Layout.unpartitioned(orphans.columns()), orphans.wanted())
        .ifPresent(targets::add);
    targets.addAll(ofSources);
    for (TableNode.Derived table : graph.derived()) {
      targets.add(
          TargetTable.indexed(lake, table.name(), table.layout(), followed.test(table.name())));
    }
    return targets.stream()
        .map(target -> target.madeFrom(ancestries.getOrDefault(target.name(), target.ancestry())))
        .toList();
  }

  /** Makes the graph's {@link TableNode.Upstream} tables readable. */
  public void follow(CommitReader upstream) {
    graph
        .upstream()
        .keySet()
        .forEach(
            table -> readable.put(table.name(), columns -> seeds.read(upstream, table, columns)));
  }

  /** Adds the steps that come after the sources' writers. */
  public void addTables(Map<String, SourceFlows> sources) {
    if (graph.followsDate()) {
      writers.begin(Part.DATE);
      sql.today();
    }
    for (TableNode node : graph.tables()) {
      if (node instanceof TableNode.Current table) {
        provide(table, requireNonNull(sources.get(table.source())).rows());
      } else if (node instanceof TableNode.History table) {
        provide(table, requireNonNull(sources.get(table.source())).history());
      } else if (node instanceof TableNode.Derived table) {
        writers.begin(table.part());
        provide(
            table,
            writers.write(sql.run(table.plan()), table.name(), table.plan().definition().key()));
      }
    }
    writers.begin(Part.REJECTS);
    writeRejects(graph.rejects(), sources);
    TableNode.Orphans orphans = graph.orphans();
    if (!orphans.links().isEmpty()) {
      writers.begin(Part.ORPHANS);
      writers.write(sql.orphans(orphans.links()), orphans.name(), Integrity.ORPHAN_KEY);
    }
  }

  /**
   * Returns the job: its input, the stages of its steps, and the committer.
   *
   * @param from how far the input is before any watermark
   * @param pause how long the job waits between two steps, besides its checkpoints' interval
   */
  public StreamGraph build(
      DataStream<? extends Inlet.Message> input, Progress from, Upstream upstream, Duration pause) {
    Committer.attach(
        Stages.attach(writers.dataflow(), input, from),
        job,
        new JobMetrics.Subject(upstream, pause, graph.rejects().name(), graph.orphans().name()));
    return input.getExecutionEnvironment().getStreamGraph();
  }

  private void provide(TableNode table, Flow changelog) {
    readable.put(table.name().name(), columns -> seeds.read(table, changelog, columns));
  }

  private void writeRejects(TableNode.Rejected rejects, Map<String, SourceFlows> sources) {
    Flow rows = seeds.ofRejects(rejects);
    if (rejects.isAppended()) {
      AppendWriter.attach(rows, job.target(rejects.name()));
    } else if (job.writes(rejects.name())) {
      for (String source : rejects.sources()) {
        rows = rows.union(requireNonNull(sources.get(source)).rejects());
      }
      // A derived table's have no position.
      for (TableNode.Derived table : rejects.ruled()) {
        rows = rows.union(sql.rejects(table.plan()).reshape(rejects.columns()));
      }
      writers.writeLast(rows, rejects.name());
    }
  }
}
