package dev.refinery.supervisor.cluster;

import com.google.common.primitives.Ints;
import dev.refinery.lake.Lake;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.model.RefineryException;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Resume;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.supervisor.flink.Cluster;
import dev.refinery.supervisor.flink.RunningJob;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.Workspace;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cluster of an application, which runs one job once. To stop that job is to make it fail,
 * since a failed job is what the Kubernetes operator starts again.
 */
public final class ApplicationCluster extends Cluster {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationCluster.class);

  /** A lost TaskManager is mended in place. What keeps failing needs a look at the tables. */
  private static final Map<String, String> RESTARTS =
      Map.of(
          "restart-strategy.type", "failure-rate",
          "restart-strategy.failure-rate.max-failures-per-interval", "3",
          "restart-strategy.failure-rate.failure-rate-interval", "10 min",
          "restart-strategy.failure-rate.delay", "3 s");

  private final Configuration own;
  private final TableName log;
  private final Lake lake;
  private final ProjectJobs jobs;
  private final ApplicationLife life;
  private final String owner;

  /** After a JobManager's failover, Flink has started the job again from its checkpoint. */
  private final Optional<JobID> recovered;

  private final boolean recoveredOwnsLog;

  public ApplicationCluster(
      Workspace workspace, UserFunctions functions, Lake lake, TableName log, ApplicationLife life)
      throws Exception {
    super(jobSettings(workspace), functions, workspace.profileCheckpoints().orElseThrow());
    this.log = log;
    this.lake = lake;
    this.life = life;
    own = ownSettings();
    String earlier = ControlChannel.of(lake, log).owner();
    jobs = new ProjectJobs(workspace, ownRestEndpoint(own));
    recovered = onlyJob();
    String name =
        ControlChannel.DEPLOYED
            + own.get(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID, "once")
            + " ";
    recoveredOwnsLog =
        recovered.isPresent() && earlier.startsWith(name) && !CommitLog.isWithdrawn(earlier);
    owner = recoveredOwnsLog ? earlier : name + UUID.randomUUID();
  }

  private static Configuration ownSettings() {
    return Configuration.fromMap(
        StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration().toMap());
  }

  private static Configuration jobSettings(Workspace workspace) {
    Configuration settings = FlinkSettings.onCluster(workspace, ownSettings());
    settings.addAll(Configuration.fromMap(RESTARTS));
    return settings;
  }

  private static Configuration ownRestEndpoint(Configuration own) {
    Configuration rest = new Configuration(own);
    rest.set(HighAvailabilityOptions.HA_MODE, "NONE");
    rest.set(
        RestOptions.ADDRESS,
        own.getOptional(RestOptions.BIND_ADDRESS)
            .filter(address -> !address.equals("0.0.0.0"))
            .orElse("localhost"));
    Integer port = Ints.tryParse(own.get(RestOptions.BIND_PORT));
    if (port == null || port == 0) {
      throw RefineryException.invalid(
          "The supervisor talks to its own JobManager, so rest.bind-port must be one fixed port.");
    }
    rest.set(RestOptions.PORT, port);
    return rest;
  }

  private Optional<JobID> onlyJob() {
    return jobs.client().listJobs().join().stream().map(JobStatusMessage::getJobId).findAny();
  }

  @Override
  public String owner() {
    return owner;
  }

  @Override
  public boolean hosts(TableName other) {
    return log.equals(other);
  }

  @Override
  public boolean isSpent() {
    return life.isSpent();
  }

  @Override
  public RunningJob submit(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build) {
    if (recovered.isPresent()) {
      RunningJob job = watch(recovered.get());
      // Only one line has checkpoints, so a plan that resumes from one is that job's plan.
      if (recoveredOwnsLog && plan.resume() instanceof Resume.FromCheckpoint) {
        return job;
      }
      job.stop();
      throw new PlanOutdated(PlanOutdated.Cause.RECOVERED_JOB_UNFIT);
    }
    StreamGraph graph = prepareStreamGraph(jobs.fullName(name), plan, build);
    Configuration settings = settingsOf(plan);
    settings.set(
        PipelineOptions.JARS,
        Stream.concat(
                own.get(PipelineOptions.JARS, List.of()).stream(),
                functions().jars().stream().map(jar -> jar.toUri().toString()))
            .toList());
    try {
      return watch(
          StreamExecutionEnvironment.getExecutionEnvironment(settings)
              .executeAsync(graph)
              .getJobID());
    } catch (Exception failure) {
      // A job that could not read its checkpoint is listed, and its result has the cause.
      life.refused(failure);
      JobID failed = onlyJob().orElseThrow(() -> new CompletionException(failure));
      life.refused(null);
      return watch(failed);
    }
  }

  private RunningJob watch(JobID id) {
    return new RunningJob(jobs.client(), id, () -> requestFailure(id), life::spend);
  }

  private boolean requestFailure(JobID id) {
    if (life.isLeaving()) {
      return false;
    }
    try {
      CommitLog.ensure(lake, log).withdraw(owner);
    } catch (RuntimeException catalogAway) {
      // The job asks the catalog at each checkpoint too, and fails without it.
      LOG.warn("The job's claim on {} could not be withdrawn", log);
    }
    // It fails while the job is not running, and is then asked for again.
    jobs.client()
        .triggerCheckpoint(id, CheckpointType.CONFIGURED)
        .exceptionally(failure -> 0L)
        .join();
    return true;
  }

  @Override
  public void close() {
    jobs.close();
  }
}
