package dev.refinery.model.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.DestinationSpec;
import dev.refinery.model.DestinationSpec.Files.Format;
import dev.refinery.model.DestinationSpec.Files.Mode;
import dev.refinery.model.Project;
import dev.refinery.model.Secrets;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProfilesTest {
  private static final String START = "name: shop\nsources: {a: {key: id}}\n";
  private static final String MART =
      START + "consumers: {mart: {to: [jdbc], tables: {t: {sql: x, key: id}}}}\n";

  @TempDir Path folder;

  @Test
  void theChosenProfileReplacesAConsumersDestinations() throws IOException {
    String yaml =
        MART + "profiles: {prod: {to: {mart: [kafka, {type: files, path: 's3://${B}/out'}]}}}";

    Project embedded = read(yaml, Map.of(), null);
    assertThat(embedded.consumers().get(0).destinations())
        .containsExactly(new DestinationSpec.Jdbc(null, null, null, null));
    assertThat(embedded.published()).isEmpty();

    Project prod = read(yaml, Map.of("B", "lake"), "prod");
    assertThat(prod.consumers().get(0).destinations())
        .containsExactly(
            new DestinationSpec.Kafka(),
            new DestinationSpec.Files("s3://lake/out", Format.CSV, Mode.SNAPSHOT, true));
    assertThat(prod.published()).containsExactly("shop_mart.t");
  }

  @Test
  void refusesAnUnknownConsumerInAnyProfileAndAnUnknownStore() {
    assertThatThrownBy(() -> read(MART + "profiles: {prod: {to: {marts: [jdbc]}}}", Map.of(), null))
        .hasMessageContaining("refinery.yaml:4")
        .hasMessageContaining("there is no consumer \"marts\". Did you mean \"mart\"?");
    assertThatThrownBy(
            () ->
                read(
                    MART + "profiles: {prod: {to: {mart: {type: files, path: 'gs://a/b'}}}}",
                    Map.of(),
                    "prod"))
        .hasMessageContaining("must be a folder's path or s3://bucket/folder");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "profiles: {prod: {kafka: {sasl.jaas.config: 'M required password=\"${X}\";'}}}",
        "profiles: {prod: {catalog: {uri: 'jdbc:postgresql://h/d?password=${X}&ssl=true'}}}",
        "profiles: {prod: {catalog: {s3.secret-access-key: '${X}'}}}",
        "profiles: {prod: {flink: {metrics.reporter.dd.apikey: '${X}'}}}",
        "profiles: {prod: {flink: {fs.azure.account.key.lake.example: '${X}'}}}",
        "profiles: {prod: {registry: {url: 'https://app:${X}@registry'}}}",
        "profiles: {prod: {flink: {env.java.opts.all: '-Da=${DB_PASSWORD}'}}}",
        "consumers: {m: {to: {type: jdbc, url: 'jdbc:postgresql:d', password: '${X}'},"
            + " tables: {t: {sql: x, key: id}}}}\nprofiles: {prod: {}}",
        "consumers: {m: {to: {type: redis, url: 'redis://:${X}@h'},"
            + " tables: {t: {sql: x, key: id}}}}\nprofiles: {prod: {}}",
        "  b: {postgres: {url: 'jdbc:postgresql://h/d?password=${X}', table: b}}\n"
            + "profiles: {prod: {}}"
      })
  void hidesAPasswordWhereverItIsGiven(String yaml) throws IOException {
    String password = "a\"b\\c& $1.(*'d";
    Secrets secrets =
        read(
                "name: shop\nsources:\n  a: {key: id}\n" + yaml,
                Map.of("X", password, "DB_PASSWORD", password),
                "prod")
            .secrets();

    assertThat(secrets.hideIn("not " + password + ", nor a\\\"b\\\\c& $1.(*'d."))
        .isEqualTo("not <hidden>, nor <hidden>.");
    assertThat(secrets.hideIn("a%22b%5Cc%26+%241.%28*%27d")).isEqualTo("<hidden>");
  }

  @Test
  void aPasswordStaysOneValueInAJaasLineAndWhatIsNoSecretIsShown() throws IOException {
    Project project =
        read(
            START
                + """
                profiles:
                  prod:
                    kafka:
                      sasl.jaas.config: M required username="${U}" password="${P}";
                    catalog: {uri: "http://catalog:${PORT}", token-refresh-enabled: true}
                """,
            Map.of("U", "refinery", "P", "a\"b\\c", "PORT", "8181"),
            "prod");

    assertThat(project.profiles().get("prod").kafka())
        .containsValue("M required username=\"refinery\" password=\"a\\\"b\\\\c\";");
    String message = "refinery cannot reach http://catalog:8181, it is true";
    assertThat(project.secrets().hideIn(message)).isEqualTo(message);
  }

  @Test
  void hidesThePartsOfSettingsInAFailureAndItsCauses() {
    Secrets secrets =
        Secrets.in(
            Map.of(
                "sasl.jaas.config", "M required password='open sesame';",
                "uri", "jdbc:x://h?password=a%2Bb-c",
                "basic.auth.user.info", "app:barley",
                "bearer.auth.token", "abracadabra\n"));
    RuntimeException harmless = new IllegalStateException("no answer");
    assertThat(secrets.hideIn(harmless)).isSameAs(harmless);

    RuntimeException failure =
        new IllegalStateException("open sesame", new IOException("a+b-c, app:barley, abracadabra"));
    StringWriter trace = new StringWriter();
    secrets.hideIn(failure).printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString())
        .contains("<hidden>, <hidden>, <hidden>", "hidesThePartsOfSettings")
        .doesNotContain("sesame");
  }

  private Project read(String yaml, Map<String, String> environment, @Nullable String profile)
      throws IOException {
    Files.writeString(folder.resolve("refinery.yaml"), yaml);
    return ProjectReader.read(folder, environment, profile);
  }
}
