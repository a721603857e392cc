package dev.refinery.cli.cluster;

import com.google.common.base.Throwables;
import dev.refinery.cli.Workspace;
import dev.refinery.model.RefineryException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.apache.flink.FlinkVersion;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.rest.handler.legacy.messages.ClusterOverviewWithVersion;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobManagerEnvironmentHeaders;
import org.apache.flink.runtime.rest.messages.taskmanager.TaskManagerInfo;
import org.apache.flink.runtime.rest.messages.taskmanager.TaskManagersHeaders;
import org.apache.flink.runtime.rest.util.RestMapperUtils;

/** Whether a session cluster suits a project. */
final class SessionFit {
  private static final long METASPACE_BASE_MB = 256;

  /** Twice what one start of a job loads, so that each can start again. */
  private static final long METASPACE_PER_JOB_MB = 128;

  private final RestClusterClient<String> client;
  private final Workspace workspace;
  private final String address;
  private final ClusterOverviewWithVersion overview;

  /** Throws if the cluster does not answer. */
  SessionFit(RestClusterClient<String> client, Workspace workspace, String address) {
    this.client = client;
    this.workspace = workspace;
    this.address = address;
    try {
      overview = client.getClusterOverview().join();
    } catch (CompletionException e) {
      throw RefineryException.unavailable(
          "Flink does not answer at %s: %s. Check rest.address and rest.port under \"flink\"."
              .formatted(address, Throwables.getRootCause(e).getMessage()),
          e);
    }
  }

  /** Whether the job jar is in Flink's {@code lib}, where all jobs share its classes. */
  boolean hasJobJar() {
    Object environment =
        client
            .sendRequest(
                JobManagerEnvironmentHeaders.getInstance(),
                EmptyMessageParameters.getInstance(),
                EmptyRequestBody.getInstance())
            .join();
    return RestMapperUtils.getStrictObjectMapper()
        .valueToTree(environment)
        .path("classpath")
        .toString()
        .contains("refinery-job");
  }

  /** Refuses a cluster that cannot run the project, and returns what is merely worth knowing. */
  List<String> check(boolean hasJobJar) {
    String version = FlinkVersion.current().toString();
    if (!overview.getVersion().startsWith(version + ".")) {
      throw RefineryException.failed(
          "The cluster at %s runs Flink %s, and Refinery needs %s."
              .formatted(address, overview.getVersion(), version));
    }
    List<String> notes = new ArrayList<>();
    if (!hasJobJar) {
      requireMetaspace();
      notes.add(
          "each start of an uploaded job takes metaspace that its TaskManager never gets back. For"
              + " lasting use, put refinery-job.jar in the cluster's lib folder.");
    }
    // A cluster may start TaskManagers on demand.
    int slots =
        1
            + jobs()
                * Configuration.fromMap(workspace.profile().flink())
                    .get(CoreOptions.DEFAULT_PARALLELISM);
    if (overview.getNumSlotsTotal() < slots) {
      notes.add(
          "the jobs need %d slots, and the cluster has %d."
              .formatted(slots, overview.getNumSlotsTotal()));
    }
    return notes;
  }

  private void requireMetaspace() {
    long needed = METASPACE_BASE_MB + METASPACE_PER_JOB_MB * jobs();
    for (TaskManagerInfo taskManager :
        client
            .sendRequest(
                TaskManagersHeaders.getInstance(),
                EmptyMessageParameters.getInstance(),
                EmptyRequestBody.getInstance())
            .join()
            .getTaskManagerInfos()) {
      long megabytes = taskManager.getMemoryConfiguration().getJvmMetaspace() >> 20;
      if (megabytes < needed) {
        throw RefineryException.failed(
            ("A TaskManager has %d MB of metaspace, too little for each job to load Refinery by"
                    + " itself. Put %s in the lib folder of every machine of the cluster, and start"
                    + " it again; or set taskmanager.memory.jvm-metaspace.size to %dm or more.")
                .formatted(megabytes, System.getProperty("refinery.job.jar"), needed));
      }
    }
  }

  private int jobs() {
    return 1 + workspace.project().consumers().size();
  }
}
