package dev.refinery.k8s;

import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The pods of JobManagers and TaskManagers. They meet Kubernetes' restricted security standard. */
final class PodTemplate {
  /** The user {@code flink} of Flink's image. */
  private static final int USER = 9999;

  /** By the name of its volume, each folder that Flink writes. */
  private static final Map<String, String> WRITABLE =
      ImmutableMap.of("tmp", "/tmp", "log", "/opt/flink/log", "artifacts", "/opt/flink/artifacts");

  private PodTemplate() {}

  static Object of(
      ProjectVolume project, Variables variables, String secret, Map<String, String> labels) {
    List<Object> volumes = new ArrayList<>(List.of(project.volume()));
    List<Object> mounts = new ArrayList<>(project.mounts());
    WRITABLE.forEach(
        (name, folder) -> {
          // A map of its own for each, or the YAML would have aliases.
          volumes.add(ImmutableMap.of("name", name, "emptyDir", new LinkedHashMap<>()));
          mounts.add(ImmutableMap.of("name", name, "mountPath", folder));
        });
    int port = DeploymentSettings.METRICS_PORT;
    Object container =
        ImmutableMap.of(
            "name", "flink-main-container",
            "env", environment(variables, secret),
            "ports", List.of(ImmutableMap.of("name", "metrics", "containerPort", port)),
            "volumeMounts", mounts,
            "securityContext",
                ImmutableMap.of(
                    "allowPrivilegeEscalation", false,
                    "readOnlyRootFilesystem", true,
                    "capabilities", Map.of("drop", List.of("ALL"))));
    return ImmutableMap.of(
        "metadata",
        ImmutableMap.of(
            "labels",
            labels,
            "annotations",
            ImmutableMap.of(
                "prometheus.io/scrape", "true", "prometheus.io/port", Integer.toString(port))),
        "spec",
        ImmutableMap.of(
            // Or a Service called kafka would set KAFKA_PORT, in place of the project's default.
            "enableServiceLinks",
            false,
            "securityContext",
            ImmutableMap.of(
                "runAsNonRoot", true,
                "runAsUser", USER,
                "runAsGroup", USER,
                "fsGroup", USER,
                "seccompProfile", Map.of("type", "RuntimeDefault")),
            "containers",
            List.of(container),
            "volumes",
            volumes));
  }

  private static List<Object> environment(Variables variables, String secret) {
    List<Object> entries = new ArrayList<>();
    variables
        .literals()
        .forEach((name, value) -> entries.add(ImmutableMap.of("name", name, "value", value)));
    variables
        .references()
        .forEach(
            (name, reference) -> {
              Object key =
                  ImmutableMap.of(
                      "name", secret, "key", reference.key(), "optional", reference.optional());
              entries.add(ImmutableMap.of("name", name, "valueFrom", Map.of("secretKeyRef", key)));
            });
    return entries;
  }
}
