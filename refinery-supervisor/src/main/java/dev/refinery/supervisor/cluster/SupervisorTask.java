package dev.refinery.supervisor.cluster;

import static com.google.common.base.Preconditions.checkState;

import dev.refinery.runtime.follow.Ticks;
import dev.refinery.supervisor.Supervisor;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * The one task of the job that supervises a project in a session cluster. Flink keeps it alive, and
 * it keeps the project's jobs alive.
 */
final class SupervisorTask extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Boolean, Void> {
  private static final long serialVersionUID = 1L;
  private static final Duration TICK = Duration.ofMillis(200);

  private final Map<String, byte[]> files;
  private final Map<String, String> variables;
  private final String profile;
  private transient SupervisorThread supervisor;

  private SupervisorTask(Map<String, byte[]> files, Map<String, String> variables, String profile) {
    this.files = new TreeMap<>(files);
    this.variables = new TreeMap<>(variables);
    this.profile = profile;
  }

  /** The variables travel inside the serialized task, which no REST reply shows. */
  static JobGraph job(
      String name, Map<String, byte[]> files, Map<String, String> variables, String profile) {
    StreamExecutionEnvironment env =
        new StreamExecutionEnvironment(
            Configuration.fromMap(
                Map.of(
                    "parallelism.default", "1",
                    "restart-strategy.type", "exponential-delay",
                    "restart-strategy.exponential-delay.max-backoff", "30 s")));
    Ticks.once(env, "Ticks")
        .transform(
            "Supervise",
            BasicTypeInfo.VOID_TYPE_INFO,
            new SupervisorTask(files, variables, profile));
    StreamGraph graph = env.getStreamGraph();
    graph.setJobName(name);
    return graph.getJobGraph();
  }

  @Override
  public void open() throws IOException {
    Configuration own =
        getContainingTask().getEnvironment().getTaskManagerInfo().getConfiguration();
    supervisor =
        new SupervisorThread(
            files,
            variables,
            profile,
            (workspace, listener, stop) ->
                Supervisor.supervise(
                    workspace,
                    listener,
                    stop,
                    (functions, lake) -> new SessionCluster(workspace, functions, own)));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task when a timer throws.
  public void processElement(StreamRecord<Boolean> tick) {
    getProcessingTimeService()
        .scheduleWithFixedDelay(
            time ->
                checkState(!supervisor.awaitEnd(Duration.ofMillis(1)), "The supervisor has ended"),
            0,
            TICK.toMillis());
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(supervisor, super::close);
  }
}
