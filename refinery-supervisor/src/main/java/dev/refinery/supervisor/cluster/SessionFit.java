package dev.refinery.supervisor.cluster;

import com.google.common.base.Throwables;
import dev.refinery.model.RefineryException;
import dev.refinery.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.apache.flink.FlinkVersion;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.runtime.rest.handler.legacy.messages.ClusterOverviewWithVersion;
import org.apache.flink.runtime.rest.messages.ClusterConfigurationInfoHeaders;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobManagerEnvironmentHeaders;
import org.apache.flink.runtime.rest.util.RestMapperUtils;

/** Whether a session cluster suits a project. */
final class SessionFit {
  private final RestClusterClient<String> client;
  private final String address;
  private final ClusterOverviewWithVersion overview;

  /** Throws if the cluster does not answer. */
  SessionFit(RestClusterClient<String> client, String address) {
    this.client = client;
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

  void require(Workspace workspace) {
    String version = FlinkVersion.current().toString();
    if (!overview.getVersion().startsWith(version + ".")) {
      throw RefineryException.failed(
          "The cluster at %s runs Flink %s, and Refinery needs %s."
              .formatted(address, overview.getVersion(), version));
    }
    List<String> lacks = new ArrayList<>();
    // Uploaded, its classes would be loaded again at each start of a job, and never be freed.
    if (!classPath().contains("refinery-job")) {
      lacks.add(
          "The cluster at %s lacks the job jar. Put %s in the lib folder of each of its machines, and start it again."
              .formatted(address, System.getProperty("refinery.job.jar")));
    }
    int parallelism =
        Configuration.fromMap(workspace.profile().flink()).get(CoreOptions.DEFAULT_PARALLELISM);
    int slots = 1 + parallelism * (1 + workspace.project().consumers().size());
    if (overview.getNumSlotsTotal() < slots && !startsTaskManagers()) {
      lacks.add(
          "The jobs need %d slots, and the cluster at %s has %d. Add TaskManagers, or raise their taskmanager.numberOfTaskSlots."
              .formatted(slots, address, overview.getNumSlotsTotal()));
    }
    if (!lacks.isEmpty()) {
      throw RefineryException.failed(String.join("\n", lacks));
    }
  }

  private String classPath() {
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
        .toString();
  }

  private boolean startsTaskManagers() {
    return client
        .sendRequest(
            ClusterConfigurationInfoHeaders.getInstance(),
            EmptyMessageParameters.getInstance(),
            EmptyRequestBody.getInstance())
        .join()
        .stream()
        .anyMatch(
            setting ->
                setting.getKey().equals(DeploymentOptions.TARGET.key())
                    && setting.getValue().matches("(kubernetes|yarn)-session"));
  }
}
