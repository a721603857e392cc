package dev.refinery.runtime.graph;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Ancestry;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.commit.Committer;
import dev.refinery.runtime.commit.JobMetrics;
import dev.refinery.runtime.commit.Upstream;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Part;
import dev.refinery.runtime.sql.StreamingSql;
import dev.refinery.runtime.write.AppendWriter;
import dev.refinery.runtime.write.JobWriters;
import dev.refinery.sql.session.Feed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.data.RowData;

/**
 * Makes a streaming job of a {@link TableGraph}: its SQL, a writer for each table, one committer.
 */
public final class StreamEvaluator {
  private final StreamExecutionEnvironment env;
  private final TableGraph graph;
  private final JobPlan job;
  private final StreamingSql sql;
  private final JobWriters writers;
  private final Seeds seeds;

  /** {@code upstream} supplies the graph's {@link TableNode.Upstream} tables. */
  public StreamEvaluator(
      StreamExecutionEnvironment env,
      Lake lake,
      TableGraph graph,
      JobWriters writers,
      Feed upstream) {
    seeds = new Seeds(lake, writers);
    this.env = env;
    this.graph = graph;
    this.writers = writers;
    job = writers.job();
    sql = new StreamingSql(env, graph.namespace(), upstream, job.clock(), writers::add);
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

  /**
   * Adds all that comes after the sources' writers, and returns the job.
   *
   * @param pause how long the job waits between two steps, besides its checkpoints' interval
   */
  public StreamGraph build(
      Function<String, SourceRows> sources, Upstream upstream, Duration pause) {
    if (graph.followsDate()) {
      writers.build(env, Part.DATE, sql::today);
    }
    for (TableNode node : graph.tables()) {
      if (node instanceof TableNode.Current table) {
        provide(table, sources.apply(table.source()).rows());
      } else if (node instanceof TableNode.History table) {
        provide(table, sources.apply(table.source()).history());
      } else if (node instanceof TableNode.Derived table) {
        List<String> key = table.plan().definition().key();
        provide(
            table,
            writers.build(
                env, table.part(), () -> writers.write(sql.run(table.plan()), table.name(), key)));
      }
    }
    TableNode.Rejected rejects = graph.rejects();
    writers.build(env, Part.REJECTS, () -> writeRejects(rejects, sources));
    TableNode.Orphans orphans = graph.orphans();
    if (!orphans.links().isEmpty()) {
      writers.build(
          env,
          Part.ORPHANS,
          () -> writers.write(sql.orphans(orphans.links()), orphans.name(), Integrity.ORPHAN_KEY));
    }
    DataStream<Void> committer =
        Committer.attach(
            writers.reports(),
            job.commits(),
            new JobMetrics.Subject(upstream, pause, rejects.name(), orphans.name()));
    StreamGraph built = env.getStreamGraph();
    // Each channel with a timeout has a thread, and the barrier that reports wait for flushes them.
    built
        .getStreamNode(committer.getId())
        .getInEdges()
        .forEach(edge -> edge.setBufferTimeout(ExecutionOptions.DISABLED_NETWORK_BUFFER_TIMEOUT));
    return built;
  }

  private void provide(TableNode table, DataStream<RowData> changelog) {
    sql.provide(table.name().name(), columns -> seeds.read(table, changelog, columns));
  }

  private Optional<DataStream<RowData>> writeRejects(
      TableNode.Rejected rejects, Function<String, SourceRows> sources) {
    Optional<DataStream<RowData>> seed = seeds.ofRejects(env, rejects);
    if (rejects.isAppended()) {
      seed.ifPresent(rows -> writers.add(AppendWriter.attach(rows, job.target(rejects.name()))));
      return seed;
    }
    return rejects
        .union(sources, table -> sql.rejects(table.plan()))
        .map(
            all ->
                writers.write(
                    seed.map(rows -> all.union(rows)).orElse(all), rejects.name(), List.of()));
  }
}
