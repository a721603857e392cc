package dev.refinery.k8s;

import com.google.common.collect.ImmutableMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Who may connect to a project's pods. Flink's ports ask for no password, and whoever reaches them
 * can cancel a job, or read its failures and the rows that they quote.
 */
final class NetworkPolicy {
  /** The label that the operator's Helm chart gives its pods. */
  private static final Map<String, String> OPERATOR =
      Map.of("app.kubernetes.io/name", "flink-kubernetes-operator");

  private NetworkPolicy() {}

  /** {@code pods} are the labels of the project's pods. */
  static ImmutableMap<String, Object> of(Map<String, Object> metadata, Map<String, String> pods) {
    Object operator =
        ImmutableMap.of(
            "namespaceSelector", new LinkedHashMap<>(), "podSelector", matching(OPERATOR));
    Object metrics = ImmutableMap.of("protocol", "TCP", "port", DeploymentSettings.METRICS_PORT);
    return ImmutableMap.of(
        "apiVersion",
        "networking.k8s.io/v1",
        "kind",
        "NetworkPolicy",
        "metadata",
        metadata,
        "spec",
        ImmutableMap.of(
            "podSelector",
            matching(pods),
            "policyTypes",
            List.of("Ingress"),
            "ingress",
            List.of(
                Map.of("from", List.of(Map.of("podSelector", matching(pods)), operator)),
                Map.of("ports", List.of(metrics)))));
  }

  /** A copy, or the YAML would have aliases. */
  private static Object matching(Map<String, String> labels) {
    return Map.of("matchLabels", new LinkedHashMap<>(labels));
  }
}
