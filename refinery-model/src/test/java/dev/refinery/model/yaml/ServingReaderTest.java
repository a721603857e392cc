package dev.refinery.model.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code publish}, and the destinations {@code kafka} and {@code redis}. */
class ServingReaderTest {
  private static final String REDIS =
      "sources: {a: {}}\n"
          + "consumers: {ml: {to: {type: redis, url: '%s'}, tables: {t: {sql: x, key: k}}}}";

  @TempDir Path folder;

  @Test
  void namesEachTopicAfterItsTable() throws IOException {
    Project project =
        read(
            """
            sources: {a: {publish: true}, b: {publish: false}}
            tables: {c: {sql: x, key: k, publish: true}, d: {sql: x}}
            consumers:
              ml: {to: kafka, tables: {e: {sql: x, key: k}}}
              bi: {tables: {f: {sql: x, key: k, publish: true}, g: {sql: x}}}
            """);
    assertThat(project.published()).containsExactly("shop.a", "shop.c", "shop_ml.e", "shop_bi.f");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tables: {t: {sql: x, publish: true}}                    | "t" needs a "key"
          consumers: {m: {to: kafka, tables: {t: {sql: x}}}}      | "t" needs a "key"
          tables: {t: {sql: x, key: k, publish: shop.t}}          | must be true or false
          tables: {taken: {sql: x, key: k, publish: true}}        | belongs to the source "b"
          tables: {raw_a: {sql: x, key: k, publish: true}}        | belongs to the source "a"
          tables: {landed: {sql: x, key: k, publish: true}}       | lists the files
          consumers: {m: {to: sqlite, tables: {t: {sql: x, key: k}}}} | is jdbc, not "sqlite"
          consumers: {m: {to: {type: postgres}, tables: {t: {sql: x, key: k}}}} | is jdbc, not "postgres"
          consumers: {m: {to: redis, tables: {t: {sql: x, key: k}}}} | redis needs a "url"
          consumers: {m: {to: {type: redis, url: "redis://h"}, tables: {t: {sql: x}}}} | "t" needs a "key"
          """)
  void refuses(String yaml, String message) {
    assertThatThrownBy(() -> read("sources: {a: {}, b: {topic: shop.taken}}\n" + yaml))
        .hasMessageStartingWith("refinery.yaml:3:")
        .hasMessageContaining(message);
  }

  @Test
  void needsTheRegistryThatGoesWithAProfilesKafka() throws IOException {
    read("sources: {a: {publish: true}}\nprofiles: {p: {kafka: {bootstrap.servers: k}}}");
    assertThatThrownBy(() -> ProjectReader.read(folder, Map.of(), "p"))
        .hasMessageContaining("needs \"registry\" too, as shop.a is published");
  }

  @Test
  void takesARedisUrlApartAndNeverShowsIt() throws IOException {
    assertThat(redis("redis://my_redis"))
        .isEqualTo(new DestinationSpec.Redis("my_redis", 6379, 0, false, null, null));
    assertThat(redis("rediss://me:a%40b+c@d:/%@[::1]:7000/2"))
        .isEqualTo(new DestinationSpec.Redis("::1", 7000, 2, true, "me", "a@b+c@d:/%"));
    assertThat(List.of(redis("redis://:sesame@h/"), redis("redis://sesame@h")))
        .containsOnly(new DestinationSpec.Redis("h", 6379, 0, false, null, "sesame"));
    assertThatThrownBy(() -> redis("http://:sesame@h"))
        .hasMessageContaining("must have the form redis://")
        .hasMessageNotContaining("sesame");
  }

  private DestinationSpec redis(String url) throws IOException {
    return read(REDIS.formatted(url)).consumers().get(0).destinations().get(0);
  }

  private Project read(String yaml) throws IOException {
    Files.writeString(folder.resolve("refinery.yaml"), "name: shop\n" + yaml);
    return ProjectReader.read(folder, Map.of(), null);
  }
}
