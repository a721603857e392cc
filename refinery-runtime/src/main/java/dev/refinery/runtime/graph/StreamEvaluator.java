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
import dev.refinery.runtime.sql.StreamingSql;
import dev.refinery.runtime.write.JobWriters;
import dev.refinery.sql.session.Feed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * Makes a streaming job of a {@link TableGraph}: its SQL, a writer for each table, one committer.
 */
public final class StreamEvaluator {
  private final StreamExecutionEnvironment env;
  private final TableGraph graph;
  private final JobPlan job;
  private final StreamingSql sql;
  private final JobWriters writers;

  /** {@code upstream} supplies the graph's {@link TableNode.Upstream} tables. */
  public StreamEvaluator(
      StreamExecutionEnvironment env, TableGraph graph, JobWriters writers, Feed upstream) {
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
    if (isAppended(rejects)) {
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
   * A record's reject is for ever, so its source appends it. But a derived table's must go when its
   * row is corrected, so with such rules one writer keeps them all.
   */
  private static boolean isAppended(TableNode.Rejected rejects) {
    return rejects.ruled().isEmpty() && !rejects.sources().isEmpty();
  }

  /**
   * Adds all that comes after the sources' writers, and returns the job.
   *
   * @param pause how long the job waits between two steps, besides its checkpoints' interval
   */
  public StreamGraph build(
      Function<String, SourceRows> sources, Upstream upstream, Duration pause) {
    for (TableNode node : graph.tables()) {
      String name = node.name().name();
      if (node instanceof TableNode.Current table) {
        sql.provide(name, sources.apply(table.source()).rows());
      } else if (node instanceof TableNode.History table) {
        sql.provide(name, sources.apply(table.source()).history());
      } else if (node instanceof TableNode.Derived table) {
        List<String> key = table.plan().definition().key();
        sql.provide(name, writers.write(sql.run(table.plan()), table.name(), key));
      }
    }
    TableNode.Rejected rejects = graph.rejects();
    if (!isAppended(rejects)) {
      rejects
          .union(sources, table -> sql.rejects(table.plan()))
          .ifPresent(all -> writers.write(all, rejects.name(), List.of()));
    }
    TableNode.Orphans orphans = graph.orphans();
    if (!orphans.links().isEmpty()) {
      writers.write(sql.orphans(orphans.links()), orphans.name(), Integrity.ORPHAN_KEY);
    }
    Committer.attach(
        writers.reports(),
        job.commits(),
        new JobMetrics.Subject(upstream, pause, rejects.name(), orphans.name()));
    return env.getStreamGraph();
  }
}
