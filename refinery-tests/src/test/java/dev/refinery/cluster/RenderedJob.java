package dev.refinery.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.refinery.servers.FlinkCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;

/**
 * One rendered FlinkDeployment, run as the operator would: with its settings, entry point,
 * arguments, variables and files, and under a new job id once its job has failed.
 */
final class RenderedJob implements AutoCloseable {
  private final FlinkCluster cluster;
  private final ClusterWatch watch;
  private final String entryClass;
  private final List<String> arguments = new ArrayList<>();
  private Process jobManager;
  private Process taskManager;

  /**
   * Starts the job's cluster.
   *
   * @param secret what the Kubernetes Secret holds
   * @param mount stands for the folder in which pods find the project
   */
  RenderedJob(JsonNode deployment, JsonNode configMap, Map<String, String> secret, Path mount)
      throws IOException {
    JsonNode spec = deployment.path("spec");
    JsonNode pod = spec.at("/podTemplate/spec");
    for (JsonNode item : pod.at("/volumes/0/configMap/items")) {
      Path file = mount.resolve(item.path("path").asText());
      Files.createDirectories(file.getParent());
      Files.writeString(file, configMap.path("data").path(item.path("key").asText()).asText());
    }
    String mountPath = pod.at("/containers/0/volumeMounts/0/mountPath").asText();
    spec.at("/job/args")
        .forEach(word -> arguments.add(word.asText().replace(mountPath, mount.toString())));
    entryClass = spec.at("/job/entryClass").asText();
    Map<String, String> settings = new HashMap<>();
    spec.path("flinkConfiguration")
        .properties()
        .forEach(entry -> settings.put(entry.getKey(), entry.getValue().asText()));
    // What the operator adds.
    settings.put("execution.shutdown-on-application-finish", "false");
    settings.put("execution.submit-failed-job-on-application-error", "true");
    settings.put("high-availability.cluster-id", deployment.at("/metadata/name").asText());
    // A machine that is busy must not look like one that is gone.
    settings.put("heartbeat.timeout", "3 min");
    settings.put("pekko.ask.timeout", "2 min");
    // Each of the many TaskManagers fills its buffers as it starts, and the jobs are small.
    settings.put("taskmanager.memory.network.max", "64 mb");
    cluster = new FlinkCluster(settings, environment(pod, secret));
    watch = new ClusterWatch(cluster);
    // In place of Kubernetes' own election of a leader.
    cluster.useZooKeeper();
    startAnew();
  }

  private static Map<String, String> environment(JsonNode pod, Map<String, String> secret) {
    Map<String, String> environment = new HashMap<>(Map.of("AWS_EC2_METADATA_DISABLED", "true"));
    for (JsonNode variable : pod.at("/containers/0/env")) {
      String value =
          variable.has("value")
              ? variable.path("value").asText()
              : secret.get(variable.at("/valueFrom/secretKeyRef/key").asText());
      if (value != null) {
        environment.put(variable.path("name").asText(), value);
      }
    }
    return environment;
  }

  ClusterWatch watch() {
    return watch;
  }

  /** One round of the operator's work. */
  void reconcile() throws Exception {
    if (!jobManager.isAlive()) {
      throw new AssertionError("The JobManager has ended:\n" + cluster.output());
    }
    if (!watch.jobs("FAILED").isEmpty()) {
      FlinkCluster.kill(taskManager);
      stopJobManager();
      startAnew();
    }
  }

  /** As Kubernetes does to a pod that it evicts. The job keeps its id. */
  void moveJobManager() throws IOException {
    stopJobManager();
    startJobManager();
  }

  private void stopJobManager() {
    // Unlike the process's own method, this leaves open the input whose end would kill it.
    jobManager.toHandle().destroy();
    jobManager.onExit().join();
  }

  private void startAnew() throws IOException {
    cluster.set("$internal.pipeline.job-id", new JobID().toHexString());
    startJobManager();
    taskManager = cluster.startTaskManager();
  }

  private void startJobManager() throws IOException {
    jobManager =
        cluster.startApplication(
            Path.of(System.getProperty("refinery.job.jar")), entryClass, arguments);
  }

  @Override
  public void close() throws IOException {
    cluster.close();
  }
}
