package dev.refinery.k8s;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.refinery.servers.KubernetesServer;
import dev.refinery.servers.KubernetesServer.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The resources on a real API server. REFINERY_TEST_OPERATOR_CRD names the operator's CRD. */
@Tag("servers")
class ApiServerTest {
  private static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final String BASE = HOME.resolve("k8s/base").toString();
  private static final String[] STRICT_DRY_RUN = {
    "apply", "--dry-run=server", "--validate=strict", "-f", "-"
  };

  private static KubernetesServer server;

  @TempDir Path folder;

  @BeforeAll
  static void start() throws IOException {
    String variable = "REFINERY_TEST_OPERATOR_CRD";
    String definition = requireNonNull(System.getenv(variable), variable + " is not set");
    server = new KubernetesServer();
    kubectl("", "create", "-f", definition);
    kubectl(
        """
        apiVersion: v1
        kind: Namespace
        metadata: {name: data, labels: {pod-security.kubernetes.io/enforce: restricted}}
        """,
        "create",
        "-f",
        "-");
    kubectl("", "apply", "--validate=strict", "-k", BASE);
    eventually("", "get", "flinkdeployments");
  }

  @AfterAll
  static void stop() throws IOException {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void resourcesPassAStrictDryRunAndAMisspeltFieldDoesNot() throws IOException {
    String resources = Shop.render(folder, Shop.YAML);

    assertThat(eventually(kubectl("", "kustomize", BASE) + resources, STRICT_DRY_RUN).lines())
        .filteredOn(line -> line.endsWith("(server dry run)"))
        .hasSize(7 + 6);
    Reply misspelt = server.kubectl(resources.replace("entryClass", "entryKlass"), STRICT_DRY_RUN);
    assertThat(misspelt.status()).isNotZero();
    assertThat(misspelt.output()).contains("unknown field \"spec.job.entryKlass\"");
  }

  @Test
  void theExamplePassesToo() throws IOException {
    String resources =
        Shop.deploy(
                HOME.resolve("examples/retail"),
                Map.of(
                    "S3_BUCKET", "lake", "S3_ENDPOINT", "http://s3", "KAFKA_PASSWORD", "hunter2"))
            .succeeded()
            .out();

    assertThat(resources).doesNotContain("hunter2");

    assertThat(eventually(resources, STRICT_DRY_RUN)).contains("/shop-prod-partner created");
  }

  /** The CRD checks a pod's field names only, so a pod is made of the template as Flink would. */
  @Test
  void podsAreValidAndMeetTheRestrictedStandard() throws IOException {
    for (String setting : List.of("secret: shop", "jars_in_image: true")) {
      String resources = Shop.render(folder, Shop.YAML.replace("namespace: data", setting));
      JsonNode list =
          new ObjectMapper().readTree(eventually(resources, with(STRICT_DRY_RUN, "-o", "json")));
      assertThat(list.at("/items/0/data/tables.sales.sql").asText()).isEqualTo(Shop.SQL);
      ObjectNode pod = (ObjectNode) list.at("/items/1/spec/podTemplate");
      pod.put("apiVersion", "v1").put("kind", "Pod");
      ((ObjectNode) pod.path("metadata")).put("name", "jobmanager");
      ((ObjectNode) pod.path("spec")).put("serviceAccountName", "refinery");
      ((ObjectNode) pod.at("/spec/containers/0")).put("image", "refinery");

      eventually(pod.toString(), STRICT_DRY_RUN);
    }
  }

  @Test
  void theCommandInTheHeadingPrunesARemovedConsumerAndTheOldFiles() throws IOException {
    String yaml = Shop.YAML.replace("name: shop", "name: Old_Shop");
    // Nearly the largest project that renders.
    Shop.addJar(folder, "large.jar", new byte[193_500]);
    String before = Shop.render(folder, yaml);
    String after = Shop.render(folder, yaml.replace("ml_online:", "ml:"));
    String[] command =
        after
            .replaceFirst("(?s).*?#   kubectl (.*?)\n---.*", "$1")
            .replace("FILE", "-")
            .split("[\\s\\\\#]+", -1);

    eventually(before, command);
    assertThat(eventually(after, command).lines().filter(line -> line.endsWith(" pruned")))
        .satisfiesExactlyInAnyOrder(
            line -> assertThat(line).startsWith("configmap/old-shop-prod-"),
            line -> assertThat(line).contains("/old-shop-prod-ml-online-"));
  }

  /** Nothing enforces a policy here, so the server only says which pods its selectors match. */
  @Test
  void onlyTheProjectAndTheOperatorReachMoreThanTheMetrics() throws IOException {
    JsonNode list =
        new ObjectMapper()
            .readTree(
                eventually(Shop.render(folder, Shop.YAML), with(STRICT_DRY_RUN, "-o", "json")));
    addPod("phase-1", list.at("/items/1/spec/podTemplate/metadata/labels").toString());
    addPod("consumer", list.at("/items/2/spec/podTemplate/metadata/labels").toString());
    addPod("operator", "{app.kubernetes.io/name: flink-kubernetes-operator}");
    addPod("other", "{app.kubernetes.io/name: refinery, app.kubernetes.io/instance: other}");
    JsonNode policy = list.at("/items/5/spec");

    assertThat(matched(policy)).containsExactly("pod/consumer", "pod/phase-1");
    assertThat(policy.path("ingress")).hasSize(2);
    assertThat(policy.at("/ingress/0/from")).hasSize(2);
    assertThat(matched(policy.at("/ingress/0/from/0"))).isEqualTo(matched(policy));
    assertThat(matched(policy.at("/ingress/0/from/1"))).containsExactly("pod/operator");
    assertThat(policy.at("/ingress/0/from/1/namespaceSelector")).hasToString("{}");
    assertThat(policy.at("/ingress/1"))
        .hasToString("{\"ports\":[{\"port\":9249,\"protocol\":\"TCP\"}]}");
  }

  private static void addPod(String name, String labels) throws IOException {
    eventually(
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: %s, labels: %s}
        spec:
          serviceAccountName: refinery
          securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
          containers:
            - name: main
              image: refinery
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        """
            .formatted(name, labels),
        "create",
        "-f",
        "-");
  }

  private static List<String> matched(JsonNode rule) throws IOException {
    String selector =
        rule.at("/podSelector/matchLabels").properties().stream()
            .map(label -> label.getKey() + "=" + label.getValue().asText())
            .collect(joining(","));
    return kubectl("", "get", "pods", "-o", "name", "-l", selector).lines().toList();
  }

  @Test
  void accountsMayDoWhatFlinkDoesAndNoMore() throws IOException {
    eventually("", canI("refinery", "create", "pods"));
    eventually("", canI("refinery", "patch", "configmaps"));
    eventually("", canI("refinery-taskmanager", "watch", "configmaps"));

    assertThat(server.kubectl("", canI("refinery", "get", "secrets")).output()).isEqualTo("no\n");
    assertThat(server.kubectl("", canI("refinery-taskmanager", "create", "pods")).output())
        .isEqualTo("no\n");
  }

  private static String[] canI(String account, String verb, String resource) {
    return new String[] {
      "auth", "can-i", verb, resource, "-n", "data", "--as=system:serviceaccount:data:" + account
    };
  }

  private static String[] with(String[] arguments, String... more) {
    return Stream.concat(Stream.of(arguments), Stream.of(more)).toArray(String[]::new);
  }

  private static String kubectl(String input, String... arguments) throws IOException {
    Reply reply = server.kubectl(input, with(arguments, "-n", "data"));
    assertThat(reply.status()).as(reply.output()).isZero();
    return reply.output();
  }

  /** The server's caches learn of a new kind, account or role a moment after it is created. */
  private static String eventually(String input, String... arguments) throws IOException {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (Instant.now().isBefore(deadline)) {
      Reply reply = server.kubectl(input, with(arguments, "-n", "data"));
      if (reply.status() == 0) {
        return reply.output();
      }
    }
    return kubectl(input, arguments);
  }
}
