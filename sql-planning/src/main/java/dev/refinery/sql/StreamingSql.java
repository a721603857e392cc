package dev.refinery.sql;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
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
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Adds planned tables' SQL to a streaming job. */
public final class StreamingSql {
  private final StreamExecutionEnvironment env;
  private final SqlSession session;
  private final Map<String, DataStream<RowData>> changelogs = new HashMap<>();
  private final Map<Integer, StreamOperatorFactory<RowData>> replacements = new HashMap<>();
  private final Set<Integer> operators = new HashSet<>();

  /** SQL reads the tables given to {@link #provide}, and all others from {@code feed}. */
  public StreamingSql(StreamExecutionEnvironment env, String namespace, Feed feed) {
    this.env = env;
    session =
        new SqlSession(
            env,
            namespace,
            false,
            (space, table, columns) -> {
              DataStream<RowData> changelog = changelogs.get(table);
              return changelog == null
                  ? feed.read(space, table, columns)
                  : Projection.attach(changelog, columns);
            });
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
      adopt(table.name(), sink, new AtomicInteger());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return session.takeResult();
  }

  /** The job's graph, once everything has been added to it. */
  public StreamGraph graph() {
    StreamGraph graph = env.getStreamGraph();
    for (StreamNode node : graph.getStreamNodes()) {
      if (replacements.containsKey(node.getId())) {
        node.setOperatorFactory(replacements.get(node.getId()));
      }
      for (StreamEdge edge : node.getInEdges()) {
        // Flink rebalances where parallelism changes, which lets a retraction overtake its row.
        if (operators.contains(node.getId())
            && edge.getPartitioner() instanceof RebalancePartitioner) {
          edge.setPartitioner(new GlobalPartitioner<>());
        }
      }
    }
    return graph;
  }

  /** Flink numbers SQL operators from a static counter; these uids depend on the table alone. */
  @SuppressWarnings("unchecked")
  private void adopt(String table, Transformation<?> step, AtomicInteger counter) {
    if (step.getUid() != null) {
      return;
    }
    step.setUid(table + "/sql/" + counter.getAndIncrement());
    operators.add(step.getId());
    if (step instanceof OneInputTransformation<?, ?> operator) {
      if (operator.getOperatorFactory() instanceof CodeGenOperatorFactory<?> code
          && code.getGeneratedClass().getClassName().startsWith("StreamExecCalc")) {
        replacements.put(
            step.getId(), new GuardedCalc.Factory(table, (CodeGenOperatorFactory<RowData>) code));
      } else if (String.valueOf(step.getDescription()).endsWith(":" + PlanEdits.EMPTY_AGGREGATE)) {
        RowType columns = ((InternalTypeInfo<?>) step.getOutputType()).toRowType();
        replacements.put(step.getId(), SimpleOperatorFactory.of(new EmptyAggregate(columns)));
      }
    }
    step.getInputs().forEach(input -> adopt(table, input, counter));
  }
}
