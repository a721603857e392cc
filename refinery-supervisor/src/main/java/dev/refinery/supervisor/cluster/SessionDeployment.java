package dev.refinery.supervisor.cluster;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.model.RefineryException;
import dev.refinery.supervisor.Supervisor;
import dev.refinery.workspace.ProjectFiles;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.Workspace;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.jobgraph.JobGraph;

/** Puts a project on a session cluster, or takes it off. */
public final class SessionDeployment implements AutoCloseable {
  private static final long POLL_MILLIS = 500;
  private static final int HASH_ROUNDS = 200_000;
  private static final int HASH_BITS = 32;

  /**
   * How a call of {@link #deploy} ended.
   *
   * @param submitted false if this very project was there already
   * @param jobs the project's live jobs, oldest first; none while it has problems
   * @param problems why phase 1 has not started, though its supervisor keeps trying
   */
  public record Outcome(boolean submitted, List<Job> jobs, List<String> problems) {}

  public record Job(String name, String state, String id) {}

  private final Workspace workspace;
  private final Lake lake;
  private final RunListener listener;
  private final TableName log;
  private final ProjectJobs jobs;
  private final String address;

  public SessionDeployment(Workspace workspace, Lake lake, RunListener listener) throws Exception {
    this.workspace = workspace;
    this.lake = lake;
    this.listener = listener;
    log = TableName.commits(workspace.project().name());
    Configuration settings = Configuration.fromMap(Map.of("rest.retry.max-attempts", "3"));
    workspace.profile().flink().forEach(settings::setString);
    if (!settings.containsKey(RestOptions.ADDRESS.key())) {
      throw RefineryException.invalid(
          ("The profile \"%s\" names no cluster. Add the JobManager's rest.address and rest.port"
                  + " under \"flink\", or render resources with --kubernetes.")
              .formatted(workspace.profileName()));
    }
    settings.set(HighAvailabilityOptions.HA_MODE, "NONE");
    address = settings.get(RestOptions.ADDRESS) + ":" + settings.get(RestOptions.PORT);
    jobs = new ProjectJobs(workspace, settings);
  }

  /**
   * Returns once phase 1 is running, or has failed to start.
   *
   * @param variables the values of the project's <code>${...}</code>
   */
  public Outcome deploy(Map<String, String> variables) throws Exception {
    fit().require(workspace);
    Map<String, byte[]> files = ProjectFiles.of(workspace.project());
    String name = ProjectJobs.SUPERVISOR + " " + digest(files, variables);
    if (!jobs.live(name).isEmpty()) {
      return new Outcome(false, liveJobs(), List.of());
    }
    stopJobs();

    if (lake.find(log).isPresent()) {
      ControlChannel.post(lake, log, ControlChannel.PROBLEMS, new String[0]);
    }
    listener.notice("Submitting to " + address + ".");
    String profile = requireNonNull(workspace.profileName());
    JobGraph supervisor = SupervisorTask.job(jobs.fullName(name), files, variables, profile);
    return awaitPhaseOne(jobs.client().submitJob(supervisor).join());
  }

  /** Stops the jobs after a last commit, and lets {@code run} run them again. */
  public void stop() {
    fit();
    boolean any = stopJobs();
    if (any) {
      TableName.commitLogs(workspace.project()).stream()
          .filter(each -> ControlChannel.of(lake, each).deployed())
          .forEach(each -> CommitLog.ensure(lake, each).claim("nobody"));
    }
    listener.notice(
        any
            ? "Stopped. The tables stay as they are."
            : "No job of this project is running on " + address + ".");
  }

  private SessionFit fit() {
    return new SessionFit(jobs.client(), address);
  }

  private boolean stopJobs() {
    List<JobStatusMessage> live = jobs.live("");
    if (!live.isEmpty()) {
      listener.notice("Stopping the deployed jobs after a last commit.");
      jobs.cancel(live.stream().filter(jobs::isSupervisor).toList());
      jobs.cancel(jobs.live(""));
    }
    return !live.isEmpty();
  }

  /** It is shown in a job's name and depends on secrets, so it is hashed as a password would be. */
  private static String digest(Map<String, byte[]> files, Map<String, String> variables)
      throws GeneralSecurityException {
    PBEKeySpec input =
        new PBEKeySpec(
            Json.write(new TreeMap<>(variables)).toCharArray(),
            ProjectFiles.digest(files).asBytes(),
            HASH_ROUNDS,
            HASH_BITS);
    return HexFormat.of()
        .formatHex(
            SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(input)
                .getEncoded());
  }

  private Outcome awaitPhaseOne(JobID supervisor) throws InterruptedException {
    while (jobs.live(Supervisor.PHASE_ONE).stream()
        .noneMatch(job -> job.getJobState() == JobStatus.RUNNING)) {
      List<String> problems = new ArrayList<>(ControlChannel.of(lake, log).problems());
      jobs.lastFailure(supervisor)
          .ifPresent(cause -> problems.add("The supervisor failed: " + cause));
      if (problems.isEmpty() && jobs.live(ProjectJobs.SUPERVISOR).isEmpty()) {
        throw RefineryException.failed("The supervisor was cancelled before phase 1 started.");
      }
      if (!problems.isEmpty()) {
        return new Outcome(true, List.of(), problems);
      }
      listener.activity("Waiting for phase 1 to start. Ctrl-C leaves the project deployed.");
      Thread.sleep(POLL_MILLIS);
    }
    return new Outcome(true, liveJobs(), List.of());
  }

  private List<Job> liveJobs() {
    return jobs.live("").stream()
        .sorted(Comparator.comparingLong(JobStatusMessage::getStartTime))
        .map(job -> new Job(job.getJobName(), job.getJobState().name(), job.getJobId().toString()))
        .toList();
  }

  @Override
  public void close() {
    jobs.close();
  }
}
