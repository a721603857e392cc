package dev.refinery.supervisor.flink;

import dev.refinery.runtime.job.JobPlan;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.Workspace;
import java.util.UUID;
import java.util.function.Function;
import org.apache.flink.client.program.MiniClusterClient;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A cluster in this process, with room for phase 1 and every consumer. */
public final class LocalFlink extends Cluster {
  /** The project's lock is all the fence that an embedded catalog needs. */
  private static final String EMBEDDED_OWNER = "embedded";

  private final int jobs;
  private final String owner;

  private @Nullable MiniCluster cluster;

  public LocalFlink(Workspace workspace, UserFunctions functions, boolean follow) {
    super(
        FlinkSettings.streaming(workspace, functions, follow), functions, checkpointsOf(workspace));
    jobs = 1 + workspace.project().consumers().size();
    owner = workspace.profile().catalog().isEmpty() ? EMBEDDED_OWNER : UUID.randomUUID().toString();
  }

  @Override
  public String owner() {
    return owner;
  }

  /** Object stores need plugins that only a Flink distribution has. */
  private static String checkpointsOf(Workspace workspace) {
    return workspace
        .profileCheckpoints()
        .filter(folder -> folder.matches("(/|file:|hdfs:).*"))
        .orElseGet(workspace::ownCheckpoints);
  }

  /** The cluster starts with the first job, so an idle run needs none. */
  @Override
  public RunningJob submit(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build)
      throws Exception {
    JobGraph job = prepareJobGraph(name, plan, build);
    MiniCluster started = cluster();
    started.submitJob(job).get();
    return new RunningJob(new MiniClusterClient(settings(), started), job.getJobID());
  }

  private MiniCluster cluster() throws Exception {
    if (cluster == null) {
      cluster =
          new MiniCluster(
              new MiniClusterConfiguration.Builder()
                  .setConfiguration(settings())
                  .setNumSlotsPerTaskManager(parallelism() * jobs)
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
