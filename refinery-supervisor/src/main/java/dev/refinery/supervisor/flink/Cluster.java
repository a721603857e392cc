package dev.refinery.supervisor.flink;

import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.sql.functions.UserFunctions;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Where a supervisor's jobs run. */
public abstract class Cluster implements AutoCloseable {

  /** Opens a cluster for one project. */
  public interface Opener {
    Cluster open(UserFunctions functions, Lake lake) throws Exception;
  }

  private final Configuration settings;
  private final UserFunctions functions;
  private final String checkpoints;

  protected Cluster(Configuration settings, UserFunctions functions, String checkpoints) {
    this.settings = settings;
    this.functions = functions;
    this.checkpoints = checkpoints;
  }

  /** The name under which its jobs hold their commit logs. */
  public abstract String owner();

  /** Builds and starts a job. */
  public abstract RunningJob submit(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build)
      throws Exception;

  /** Whether the job with this commit log is one of its own. */
  public boolean hosts(TableName log) {
    return true;
  }

  /** Whether it can take no further job. */
  public boolean isSpent() {
    return false;
  }

  public final int parallelism() {
    return settings.get(CoreOptions.DEFAULT_PARALLELISM);
  }

  /** The folder that has the checkpoints of all its jobs. */
  public final String checkpoints() {
    return checkpoints;
  }

  protected final Configuration settings() {
    return settings;
  }

  protected final UserFunctions functions() {
    return functions;
  }

  protected final Configuration settingsOf(JobPlan plan) {
    Configuration all = new Configuration(settings);
    all.addAll(plan.settings());
    return all;
  }

  /** Builds a job, then discards the checkpoints of its other epochs, which none may be using. */
  protected final StreamGraph prepareStreamGraph(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build) {
    StreamGraph graph =
        build.apply(new StreamExecutionEnvironment(settingsOf(plan), functions.classLoader()));
    graph.setJobName(name);
    plan.discardOtherEpochs();
    return graph;
  }

  /** The same, compiled and with the project's jars. */
  protected final JobGraph prepareJobGraph(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build) {
    JobGraph job = prepareStreamGraph(name, plan, build).getJobGraph(functions.classLoader(), null);
    functions.jars().forEach(jar -> job.addJar(new Path(jar.toUri())));
    return job;
  }
}
