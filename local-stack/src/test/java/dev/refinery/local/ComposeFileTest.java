package dev.refinery.local;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.refinery.model.Profile;
import dev.refinery.model.yaml.ProjectReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** What can be held without a Docker engine. */
class ComposeFileTest {
  private static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final String ADDRESS = "127\\.0\\.0\\.1:(\\d+)";
  private static final String VARIABLE = "(\\$\\{\\w+:-[^}]+})";

  private final String compose = read("local-stack/compose.yaml");
  private final JsonNode services =
      new ObjectMapper()
          .valueToTree(new Load(LoadSettings.builder().build()).loadFromString(compose))
          .get("services");

  @Test
  void portsAreOnLoopbackAndEveryServiceIsBehindThem() {
    assertThat(ports()).isNotEmpty().allMatch(port -> port.matches(ADDRESS + ":\\1"));
    services.forEachEntry(
        (name, service) -> {
          if (!name.equals("network")) {
            assertThat(service.findValuesAsText("network_mode"))
                .as(name)
                .containsExactly("service:network");
            assertThat(service.findValue("ports")).as(name).isNull();
          }
        });
  }

  @Test
  void everyServerHasAHealthCheck() {
    assertThat(services.properties())
        .filteredOn(service -> service.getValue().at("/healthcheck/test").isMissingNode())
        .extracting(Map.Entry::getKey)
        .containsExactly("network", "bucket");
  }

  @Test
  void imagesHaveTheVersionsThatAreTested() {
    String flink = version("pom.xml", "flink");
    assertThat(services.findValuesAsText("image"))
        .allMatch(image -> image.matches("[\\w/-]+:\\d[\\w.-]+"))
        .contains(
            "flink:" + flink + "-java17",
            "apache/kafka:" + version("pom.xml", "kafka"),
            "trinodb/trino:" + version("refinery-tests/engines/pom.xml", "trino"));
    assertThat(services.findValuesAsText("ENABLE_BUILT_IN_PLUGINS"))
        .containsOnly("flink-s3-fs-hadoop-" + flink + ".jar");
  }

  @Test
  void passwordsComeFromVariables() {
    assertThat(all("(?im)^ *[\\w.-]*(?:password|secret|key)[\\w.-]*: *(.*)", compose))
        .isNotEmpty()
        .allMatch(value -> value.matches(VARIABLE));
  }

  @Test
  void theExamplesProfileAndTrinosCatalogSuitIt() {
    Path example = HOME.resolve("examples/retail");
    Profile profile = ProjectReader.read(example, Map.of(), "compose").profiles().get("compose");
    String written = all("(?s)\\n  compose:(.*)", read("examples/retail/refinery.yaml")).get(0);
    assertThat(all(VARIABLE, written)).isNotEmpty().isSubsetOf(all(VARIABLE, compose));

    List<String> published = all(ADDRESS, String.join(" ", ports()));
    assertThat(published)
        .contains(profile.flink().get("rest.port"))
        .containsAll(all(ADDRESS, written))
        .containsAll(all(ADDRESS, read("local-stack/trino/refinery.properties")));
  }

  private List<String> ports() {
    return services.at("/network/ports").valueStream().map(JsonNode::asText).toList();
  }

  private static String version(String pom, String library) {
    return all("<" + library + ".version>(.*)<", read(pom)).get(0);
  }

  private static List<String> all(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String read(String file) {
    try {
      return Files.readString(HOME.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
