package dev.refinery.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretsTest {
  @Test
  void aCatalogThatCannotBeOpenedShowsItsPasswordNeitherOnScreenNorInTheLog(@TempDir Path folder)
      throws IOException {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write(
          "refinery.yaml",
          """
          name: shop
          sources: {orders: {key: [id]}}
          profiles:
            prod:
              catalog: {type: jdbc, uri: "jdbc:nodriver:lake?password=open-sesame", warehouse: "file:///nowhere"}
          """);

      TestRefinery.Result result = refinery.call("query", "--profile", "prod", "SELECT 1");

      assertThat(result.status()).isEqualTo(1);
      assertThat(
              List.of(result.err(), Files.readString(folder.resolve(".refinery/logs/query.log"))))
          .allSatisfy(
              text ->
                  assertThat(text)
                      .contains("Failed to connect: <hidden>")
                      .doesNotContain("sesame"));
    }
  }
}
