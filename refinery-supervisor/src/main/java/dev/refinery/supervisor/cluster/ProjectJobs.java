package dev.refinery.supervisor.cluster;

import dev.refinery.supervisor.flink.RunningJob;
import dev.refinery.workspace.Workspace;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobExceptionsHeaders;
import org.apache.flink.runtime.rest.messages.job.JobExceptionsMessageParameters;

/** One project's jobs on a cluster, which Flink's REST API knows by their names. */
final class ProjectJobs implements AutoCloseable {
  static final String SUPERVISOR = "Supervisor";

  private final RestClusterClient<String> client;
  private final String prefix;

  ProjectJobs(Workspace workspace, Configuration settings) throws Exception {
    client = new RestClusterClient<>(settings, "refinery");
    prefix = "%s (%s): ".formatted(workspace.project().name(), workspace.profileName());
  }

  RestClusterClient<String> client() {
    return client;
  }

  String fullName(String job) {
    return prefix + job;
  }

  /** Those that have not ended, and whose names begin with this. */
  List<JobStatusMessage> live(String name) {
    return client.listJobs().join().stream()
        .filter(job -> job.getJobName().startsWith(fullName(name)))
        .filter(job -> !job.getJobState().isGloballyTerminalState())
        .toList();
  }

  boolean isSupervisor(JobStatusMessage job) {
    return job.getJobName().startsWith(fullName(SUPERVISOR));
  }

  /** Returns once they have ended. */
  void cancel(List<JobStatusMessage> jobs) {
    jobs.forEach(job -> new RunningJob(client, job.getJobId()).stop());
  }

  /** The first line of why Flink last started the job again, if it has. */
  Optional<String> lastFailure(JobID job) {
    JobExceptionsMessageParameters parameters = new JobExceptionsMessageParameters();
    parameters.jobPathParameter.resolve(job);
    return client
        .sendRequest(JobExceptionsHeaders.getInstance(), parameters, EmptyRequestBody.getInstance())
        .join()
        .getExceptionHistory()
        .getEntries()
        .stream()
        .flatMap(entry -> entry.getStacktrace().lines())
        .findFirst();
  }

  @Override
  public void close() {
    client.close();
  }
}
