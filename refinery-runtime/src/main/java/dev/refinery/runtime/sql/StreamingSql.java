package dev.refinery.runtime.sql;

import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.runtime.integrity.StreamSteps;
import dev.refinery.runtime.join.JoinWiring;
import dev.refinery.sql.compiled.PlanEdits;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.session.Feed;
import dev.refinery.sql.session.SqlSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.RebalancePartitioner;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;

/** Adds planned tables' SQL to a streaming job. */
public final class StreamingSql {
  private final StreamExecutionEnvironment env;
  private final SqlSession session;
  private final Integrity integrity;
  private final Map<String, DataStream<RowData>> changelogs = new HashMap<>();
  private final Map<Integer, BiConsumer<StreamGraph, StreamNode>> replacements = new HashMap<>();

  /** SQL reads the tables given to {@link #provide}, and all others from {@code feed}. */
  public StreamingSql(
      StreamExecutionEnvironment env, String namespace, UserFunctions functions, Feed feed) {
    this.env = env;
    Feed all =
        (space, table, columns) -> {
          DataStream<RowData> changelog = changelogs.get(table);
          return changelog == null
              ? feed.read(space, table, columns)
              : Projection.attach(changelog, columns);
        };
    session = new SqlSession(env, namespace, functions, false, all);
    integrity = new Integrity(namespace, all, new StreamSteps());
  }

  public void provide(String table, DataStream<RowData> changelog) {
    changelogs.put(table, changelog);
  }

  /** The table's changelog, before netting. */
  public DataStream<RowData> run(TablePlan table) {
    Planner planner = ((TableEnvironmentImpl) session.tables()).getPlanner();
    try {
      Transformation<?> sink =
          planner
              .translatePlan(planner.loadPlan(PlanReference.fromJsonString(table.compiled())))
              .get(0);
      adopt(table, sink, new AtomicInteger());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return integrity.admit(table, session.takeResult());
  }

  /** The changelog of what is said of the rows that fail a table's rules, once it has been run. */
  public DataStream<RowData> rejects(TablePlan table) {
    return integrity.rejects(table);
  }

  /** The changelog of the orphans of some links, once all their tables have been provided. */
  public DataStream<RowData> orphans(List<Link> links) {
    return integrity.orphans(links);
  }

  /** The job's graph, once everything has been added to it. */
  public StreamGraph graph() {
    StreamGraph graph = env.getStreamGraph();
    for (StreamNode node : graph.getStreamNodes()) {
      if (replacements.containsKey(node.getId())) {
        replacements.get(node.getId()).accept(graph, node);
      }
      for (StreamEdge edge : node.getInEdges()) {
        // Flink rebalances where parallelism changes, which lets a retraction overtake its row.
        if (edge.getPartitioner() instanceof RebalancePartitioner) {
          edge.setPartitioner(new GlobalPartitioner<>());
        }
      }
    }
    return graph;
  }

  /** Flink numbers SQL operators from a static counter; these uids depend on the table alone. */
  private void adopt(TablePlan table, Transformation<?> step, AtomicInteger counter) {
    if (step.getUid() != null) {
      return;
    }
    step.setUid(table.name() + "/sql/" + counter.getAndIncrement());
    if (step instanceof OneInputTransformation<?, ?> operator) {
      replacement(table.name(), operator)
          .ifPresent(
              own -> replacements.put(step.getId(), (graph, node) -> node.setOperatorFactory(own)));
    }
    table
        .equiJoins()
        .forEach(
            (id, shape) -> {
              if (String.valueOf(step.getDescription()).startsWith("[" + id + "]:Join")) {
                replacements.put(
                    step.getId(), (graph, node) -> JoinWiring.replace(graph, node, shape));
              }
            });
    step.getInputs().forEach(input -> adopt(table, input, counter));
  }

  @SuppressWarnings("unchecked")
  private static Optional<StreamOperatorFactory<RowData>> replacement(
      String table, OneInputTransformation<?, ?> step) {
    if (step.getOperatorFactory() instanceof CodeGenOperatorFactory<?> code
        && code.getGeneratedClass().getClassName().startsWith("StreamExecCalc")) {
      return Optional.of(
          new GuardedCalc.Factory(
              table, Fields.of(step.getInputType()), (CodeGenOperatorFactory<RowData>) code));
    } else if (String.valueOf(step.getDescription()).endsWith(":" + PlanEdits.EMPTY_AGGREGATE)) {
      return Optional.of(
          SimpleOperatorFactory.of(new EmptyAggregate(Fields.of(step.getOutputType()))));
    }
    return Optional.empty();
  }
}
