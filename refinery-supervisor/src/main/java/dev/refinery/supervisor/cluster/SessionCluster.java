package dev.refinery.supervisor.cluster;

import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.supervisor.flink.Cluster;
import dev.refinery.supervisor.flink.RunningJob;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.Workspace;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** The session cluster in which the supervisor itself runs. */
final class SessionCluster extends Cluster {
  private final String owner = ControlChannel.DEPLOYED + UUID.randomUUID();
  private final ProjectJobs jobs;

  /** Cancels the jobs that an earlier supervisor left. {@code own} are a TaskManager's settings. */
  SessionCluster(Workspace workspace, UserFunctions functions, Configuration own) throws Exception {
    super(
        FlinkSettings.onCluster(workspace, own),
        functions,
        workspace.profileCheckpoints().orElseThrow());

    Configuration rest = new Configuration(own);
    // The profile's address is the one from outside, and a TaskManager's rest.address is unused.
    own.getOptional(JobManagerOptions.ADDRESS)
        .ifPresent(host -> rest.set(RestOptions.ADDRESS, host));
    jobs = new ProjectJobs(workspace, rest);
    try {
      jobs.cancel(jobs.live("").stream().filter(job -> !jobs.isSupervisor(job)).toList());
    } catch (RuntimeException e) {
      jobs.close();
      throw e;
    }
  }

  @Override
  public String owner() {
    return owner;
  }

  @Override
  public RunningJob submit(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build) {
    String fullName = jobs.fullName(name);
    // A reply that was lost can leave a job behind, and with this owner nothing fences it out.
    List<JobStatusMessage> earlier =
        jobs.live(name).stream().filter(job -> job.getJobName().equals(fullName)).toList();
    if (!earlier.isEmpty()) {
      jobs.cancel(earlier);
      throw new PlanOutdated(PlanOutdated.Cause.EARLIER_JOB_RUNNING);
    }
    JobGraph job = prepareJobGraph(fullName, plan, build);
    return new RunningJob(jobs.client(), jobs.client().submitJob(job).join());
  }

  @Override
  public void close() {
    jobs.close();
  }
}
