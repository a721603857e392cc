package dev.refinery.k8s;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Secrets;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A deployment's Flink settings: our defaults, then the profile, then what restarts rest on. */
final class DeploymentSettings {
  static final String PARALLELISM = "parallelism.default";
  static final int METRICS_PORT = 9249;

  private static final String SLOTS = "taskmanager.numberOfTaskSlots";
  private static final String CHECKPOINTS = "execution.checkpointing.dir";
  private static final String HA_STORAGE = "high-availability.storageDir";
  private static final List<String> OPERATORS_OWN =
      List.of("kubernetes.namespace", "kubernetes.cluster-id", "high-availability.cluster-id");

  private DeploymentSettings() {}

  static SortedMap<String, String> of(Workspace workspace, double coresPerTaskManager)
      throws IOException {
    SortedMap<String, String> settings = new TreeMap<>(applicationDefaults(workspace));
    settings.put(PARALLELISM, "2");
    settings.put(SLOTS, Long.toString((long) Math.ceil(coresPerTaskManager)));
    settings.put("high-availability.type", "kubernetes");
    settings.put("kubernetes.taskmanager.service-account", "refinery-taskmanager");
    settings.put("web.submit.enable", "false");
    settings.put(
        "metrics.reporter.prom.factory.class",
        "org.apache.flink.metrics.prometheus.PrometheusReporterFactory");
    settings.put("metrics.reporter.prom.port", Integer.toString(METRICS_PORT));
    settings.put("metrics.reporter.prom.filterLabelValueCharacters", "false");
    String jvmOptions = jvmOptions();
    settings.put("env.java.default-opts.jobmanager", jvmOptions);
    settings.put("env.java.default-opts.taskmanager", jvmOptions);
    settings.putAll(Maps.filterKeys(workspace.profile().flink(), Variables::isRendered));
    String root = CharMatcher.is('/').trimTrailingFrom(requireNonNull(settings.get(CHECKPOINTS)));
    // Beside the projects' folders, whose names have no hyphen.
    settings.putIfAbsent(HA_STORAGE, root + "/high-availability");
    // A job that needs a new plan ends as failed.
    settings.put("kubernetes.operator.job.restart.failed", "true");
    // A file's keys belong to one subtask, so state cannot be rescaled.
    settings.put("job.autoscaler.enabled", "false");
    check(settings, requireNonNull(workspace.profileName()));
    return settings;
  }

  /** What only a cluster can set, as opposed to what a job brings. */
  private static Map<String, String> applicationDefaults(Workspace workspace) {
    return Map.of(
        // The JobManager also plans SQL, and loads Iceberg and the destinations' clients.
        "jobmanager.memory.jvm-metaspace.size", "384m",
        // A TaskManager that outlasts a JobManager loads the job's classes again, and keeps both.
        "taskmanager.memory.jvm-metaspace.size", "384m",
        // A supervisor learns from accumulators, which travel with heartbeats, of a new column.
        "heartbeat.interval", "2 s",
        // Libraries' shutdown hooks still use the job's class loader.
        "classloader.check-leaked-classloader", "false",
        // The operator's health check goes by this.
        "execution.checkpointing.interval", workspace.project().commitEvery().toMillis() + " ms");
  }

  private static void check(SortedMap<String, String> settings, String profile) {
    String where = "In the profile \"" + profile + "\", ";
    for (String key : List.of(CHECKPOINTS, HA_STORAGE)) {
      if (!requireNonNull(settings.get(key))
          .matches("(?i)(?!file:|local:)[a-z][a-z0-9+.-]*://.+")) {
        throw RefineryException.invalid(
            where
                + key
                + " is on a pod's own disk, which goes with the pod. Give it an address"
                + " such as s3://bucket/checkpoints.");
      }
    }
    settings.forEach(
        (key, value) -> {
          if (Secrets.NONE.pattern().matcher(value).find()) {
            throw RefineryException.invalid(
                where
                    + key
                    + " has a password in its address, which would be printed. For S3, set"
                    + " s3.access-key and s3.secret-key instead.");
          }
        });
    for (String key : List.of(PARALLELISM, SLOTS)) {
      if (!requireNonNull(settings.get(key)).matches("[1-9][0-9]{0,3}")) {
        throw RefineryException.invalid(where + key + " must be a whole number from 1 to 9999.");
      }
    }
    for (String key : OPERATORS_OWN) {
      if (settings.containsKey(key)) {
        throw RefineryException.invalid(
            where
                + "remove "
                + key
                + ", which the operator sets itself. The namespace goes"
                + " under \"kubernetes\".");
      }
    }
  }

  /** Those of the launcher that the code needs, as opposed to those that tune one machine. */
  private static String jvmOptions() throws IOException {
    return Files.readAllLines(
            Path.of(System.getProperty("refinery.home", ""), "config", "jvm.options"))
        .stream()
        .filter(line -> line.startsWith("--add-") || line.startsWith("-D"))
        .collect(joining(" "));
  }
}
