package dev.refinery.cli.flink;

import dev.refinery.cli.Workspace;
import dev.refinery.lake.commit.JobPlan;
import dev.refinery.sql.UserFunctions;
import java.util.function.Function;
import org.apache.flink.configuration.ClusterOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A cluster with room for phase 1 and every consumer. */
public final class LocalFlink implements AutoCloseable {
  private final Configuration settings;

  private final UserFunctions functions;
  private final int slots;
  private @Nullable MiniCluster cluster;

  public LocalFlink(Workspace workspace, UserFunctions functions) {
    this.functions = functions;
    settings = FlinkSettings.streaming(workspace, functions);
    slots =
        settings.get(CoreOptions.DEFAULT_PARALLELISM)
            * (1 + workspace.project().consumers().size());

    // RocksDB's files belong on the project's disk, not in a /tmp that may be memory.
    settings.set(ClusterOptions.PROCESS_WORKING_DIR_BASE, workspace.scratch().toString());
  }

  public int parallelism() {
    return settings.get(CoreOptions.DEFAULT_PARALLELISM);
  }

  /** Builds and starts a job. The cluster starts with the first one, so an idle run needs none. */
  public RunningJob submit(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build)
      throws Exception {
    Configuration jobSettings = new Configuration(settings);
    jobSettings.addAll(plan.settings());
    StreamGraph graph =
        build.apply(new StreamExecutionEnvironment(jobSettings, functions.classLoader()));
    graph.setJobName(name);
    JobGraph job = graph.getJobGraph(functions.classLoader(), null);
    functions.jars().forEach(jar -> job.addJar(new org.apache.flink.core.fs.Path(jar.toUri())));
    plan.checkpoints().discard(epoch -> !epoch.equals(plan.resume().epoch()));
    MiniCluster started = cluster();
    started.submitJob(job).get();
    return new RunningJob(started, job.getJobID());
  }

  private MiniCluster cluster() throws Exception {
    if (cluster == null) {
      cluster =
          new MiniCluster(
              new MiniClusterConfiguration.Builder()
                  .setConfiguration(settings)
                  .setNumSlotsPerTaskManager(slots)
                  .build());
      cluster.start();
    }
    return cluster;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(cluster);
  }
}
