package dev.refinery.k8s;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import dev.refinery.model.Project;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.testing.TestRefinery.Result;
import dev.refinery.workspace.ProjectFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

class ResourcesTest {
  private static final String CONTAINER = "/spec/podTemplate/spec/containers/0";

  @TempDir Path folder;
  @TempDir Path pod;

  @Test
  void eachJobIsADeploymentWithItsSettings() throws IOException {
    List<JsonNode> resources = parse(Shop.render(folder, Shop.YAML));

    assertThat(resources).hasSize(6);
    assertThat(resources.get(1).at("/metadata/name").asText()).isEqualTo("shop-prod");
    JsonNode mart = resources.get(2);
    assertThat(mart.at("/metadata/name").asText()).isEqualTo("shop-prod-mart");
    assertThat(mart.at("/spec/image").asText()).isEqualTo("registry.example/refinery:1.0");
    assertThat(mart.at("/spec/job/args"))
        .map(JsonNode::asText)
        .containsExactly(
            "--project", "/opt/refinery/project", "--profile", "prod", "--consumer", "mart");
    assertThat(mart.at("/spec/job/parallelism").asInt()).isEqualTo(8);
    assertThat(mart.at("/spec/taskManager/resource"))
        .hasToString("{\"cpu\":3.5,\"memory\":\"16Gi\",\"ephemeralStorage\":\"100Gi\"}");
    JsonNode flink = mart.at("/spec/flinkConfiguration");
    assertThat(flink.path("high-availability.storageDir").asText())
        .isEqualTo("s3://lake/checkpoints/high-availability");
    assertThat(flink.path("taskmanager.numberOfTaskSlots").asText()).isEqualTo("4");
    assertThat(flink.fieldNames())
        .toIterable()
        .doesNotContain("rest.address", "s3.access-key", "s3.secret-key");
  }

  @Test
  void secretsAreReferencesAndChangeNothing() throws IOException {
    String without = Shop.render(folder, Shop.YAML);
    Map<String, String> environment = new HashMap<>(Shop.ENVIRONMENT);
    Shop.SECRETS.forEach(name -> environment.put(name, "hunter2"));

    assertThat(Shop.deploy(folder, environment).succeeded().out())
        .isEqualTo(without)
        .doesNotContain("hunter2", "opensesame");
    assertThat(parse(without).get(1).at(CONTAINER + "/env"))
        .map(
            entry -> {
              JsonNode key = entry.at("/valueFrom/secretKeyRef");
              return entry.path("name").asText()
                  + (key.isMissingNode() ? "=" + entry.path("value").asText() : "<")
                  + key.path("key").asText()
                  + (key.path("optional").asBoolean() ? "?" : "");
            })
        .containsExactly(
            "TAG=1.0",
            "AWS_ACCESS_KEY_ID<S3_KEY",
            "AWS_SECRET_ACCESS_KEY<S3_SECRET",
            "BUCKET<BUCKET",
            "CRM_PASSWORD<CRM_PASSWORD",
            "CRM_URL<CRM_URL",
            "DB_HOST<DB_HOST",
            "DB_PORT<DB_PORT?",
            "EVERY<EVERY?",
            "FLINK_HOST<FLINK_HOST?",
            "KAFKA_PASSWORD<KAFKA_PASSWORD",
            "REDIS_URL<REDIS_URL",
            "S3_KEY<S3_KEY",
            "S3_SECRET<S3_SECRET",
            "SALT<SALT");
  }

  @Test
  void aPodFindsTheProjectThatWasRendered() throws IOException {
    Shop.addJar(folder, "my lib.jar", new byte[] {0, -1, 2});
    Shop.addJar(folder, "my+lib.jar", new byte[] {3, -4});
    List<JsonNode> resources = parse(Shop.render(folder, Shop.YAML));
    JsonNode volume = resources.get(1).at("/spec/podTemplate/spec/volumes/0/configMap");
    for (JsonNode item : volume.path("items")) {
      Path file = pod.resolve(item.path("path").asText());
      Files.createDirectories(file.getParent());
      JsonNode text = resources.get(0).path("data").path(item.path("key").asText());
      if (text.isMissingNode()) {
        String base64 =
            resources.get(0).path("binaryData").path(item.path("key").asText()).asText();
        Files.write(file, Base64.getDecoder().decode(base64));
      } else {
        Files.writeString(file, text.asText());
      }
    }

    assertThat(pod.resolve("tables/sales.sql")).content(UTF_8).isEqualTo(Shop.SQL);
    assertThat(Files.readAllLines(pod.resolve("refinery.yaml")))
        .hasSameSizeAs(Shop.YAML.lines().toList());
    assertThat(pod.resolve("refinery.yaml")).content(UTF_8).contains("# kept' AS tag");
    assertThat(digest(pod)).isEqualTo(digest(folder));
    assertThat(volume.path("name").asText())
        .isEqualTo(resources.get(0).at("/metadata/name").asText())
        .isEqualTo("shop-prod-" + digest(folder).substring(0, 12));
  }

  @Test
  void largeJarsGoInTheImage() throws IOException {
    Shop.addJar(folder, "big.jar", new byte[200_000]);
    refused("shop", "shop", "at most 255 KiB. Copy lib/ to");

    List<JsonNode> resources =
        parse(Shop.render(folder, Shop.YAML.replace("namespace: data", "jars_in_image: true")));
    assertThat(resources.get(0).toString()).doesNotContain("big.jar");
    assertThat(resources.get(1).at(CONTAINER + "/volumeMounts").findValuesAsText("mountPath"))
        .contains("/opt/refinery/project/refinery.yaml", "/opt/refinery/project/tables")
        .doesNotContain("/opt/refinery/project");
  }

  @Test
  void whatCannotWorkOrWouldShowASecretIsRefused() throws IOException {
    String setting = "parallelism.default: 8";
    String checkpoints = "s3://${BUCKET}/checkpoints/";
    refused(checkpoints, "/data/checkpoints", "on a pod's own disk");
    refused(checkpoints, "file:///data", "on a pod's own disk");
    refused("type: rest,", "type: rest, warehouse: /data,", "warehouse is on a pod's own disk");
    refused(checkpoints, "s3://me:${TAG}@lake", "a password in its address");
    refused(checkpoints, "s3://${UNSET}", "UNSET is not set");
    refused(setting, "parallelism.default: many", "a whole number");
    refused(setting, "kubernetes.namespace: data", "the operator sets itself");
    refused(setting, "security.ssl.key-password: ${UNSET}", "kubernetes.env.secretKeyRef");
    refused(setting, "env.java.opts.all: -Dword=${UNSET}", "kubernetes.env.secretKeyRef");
    refused(setting, "state.word: ${MY_TOKEN}", "kubernetes.env.secretKeyRef");
    refused(setting, "metrics.reporter.dd.apikey: hunter2", "kubernetes.env.secretKeyRef");
    refused("${S3_SECRET}", "hunter2", "must be one \"${NAME}\"");
    refused("${S3_SECRET}", "${BUCKET}", "BUCKET is a secret too");
    refused("${SALT}", "${AWS_ACCESS_KEY_ID}", "uses for something else");
    refused("${KAFKA_PASSWORD}", "hunter2", "\"sasl.jaas.config\" has a secret");
    refused("${CRM_PASSWORD}", "${CRM_PASSWORD:-hunter2}", "\"password\" has a secret");
    refused("${REDIS_URL}", "redis://:hunter2@cache", "\"url\" has a secret");
    refused("/mart\"", "/mart?password=hunter2\"", "\"url\" has a secret");
    refused("namespace: data", "namespace: Data", "small letters");
    refused("memory: 16Gi", "memory: 16", "a size such as");
    refused("sales: {}", "sales: &loop {key: [*loop]}", "aliases repeat");
  }

  @Test
  void namesFitTheOperatorAndDiffer() {
    List<String> names =
        Stream.of(
                "a b",
                "a b c",
                "a b_c",
                "a_b c",
                "a b-c",
                "A b",
                "a_ b",
                "a b rest",
                "a b c_",
                "a é",
                "a b " + Shop.LONG_NAME,
                "a b " + Shop.LONG_NAME + "2",
                Shop.LONG_NAME + " b")
            .map(parts -> ResourceNames.of(parts.split(" ", -1)))
            .toList();

    assertThat(names)
        .doesNotHaveDuplicates()
        .doesNotContain("a-b-rest")
        .allMatch(name -> name.matches("[a-z]([-a-z\\d]{0,43}[a-z\\d])?"));
  }

  private void refused(String written, String instead, String message) throws IOException {
    assertThat(Shop.YAML).contains(written);
    Shop.write(folder, Shop.YAML.replace(written, instead));
    Result result = Shop.deploy(folder, Shop.ENVIRONMENT);
    assertThat(result.status()).as(instead).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(message).doesNotContain("hunter2");
  }

  private static String digest(Path folder) throws IOException {
    Map<String, String> environment = new HashMap<>(Shop.ENVIRONMENT);
    Stream.concat(Shop.SECRETS.stream(), Stream.of("DB_HOST", "S3_KEY"))
        .forEach(name -> environment.put(name, "x"));
    environment.putAll(Map.of("CRM_URL", "jdbc:postgresql:crm", "REDIS_URL", "redis://cache"));
    Project project = ProjectReader.read(folder, environment, "prod");
    return ProjectFiles.digest(ProjectFiles.of(project)).toString();
  }

  private static List<JsonNode> parse(String yaml) {
    return Streams.stream(new Load(LoadSettings.builder().build()).loadAllFromString(yaml))
        .<JsonNode>map(new ObjectMapper()::valueToTree)
        .toList();
  }
}
