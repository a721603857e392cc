package dev.refinery.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Typical mistakes, as pairs of files. NAME.yaml is a project file, and NAME.sql the SQL of a table
 * in a sound one. NAME.error.txt has what {@code check} says of it, and its exit status.
 */
class MistakesTest {
  private static final Path CASES =
      Path.of(System.getProperty("refinery.home"))
          .resolve("refinery-tests/src/test/resources/dev/refinery/commands/mistakes");

  private static final String PROJECT =
      """
      name: shop
      sources:
        orders: {files: orders.csv, key: [id]}
        products: {files: products.jsonl, key: [product_id]}
      tables:
        sales: {key: [id]}
      """;

  @TempDir Path folder;

  static List<String> cases() throws IOException {
    try (Stream<Path> files = Files.list(CASES)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> !name.endsWith(".error.txt"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void namesThePlaceAndTheWayOut(String name) throws IOException {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery
          .write("refinery.yaml", PROJECT)
          .write(
              "orders.csv",
              "id,buyer,product_id,amount,placed_at\n1,Ann,7,2.5,2031-03-04 05:06:07\n")
          .write("bills.csv", "Bill-No;Sent\n" + "1;20.01.2026\n".repeat(100))
          .write(
              "products.jsonl",
              "{\"product_id\": 7, \"name\": \"Mug\", \"maker\": {\"country\": \"PT\"}}\n")
          .write(
              name.endsWith(".sql") ? "tables/sales.sql" : "refinery.yaml",
              Files.readString(CASES.resolve(name)));

      Result result = refinery.call("check");

      // A slow machine reports progress too.
      String said =
          result.err().replaceAll("(?m)^Reading .*\\R", "") + "exit " + result.status() + "\n";

      assertThat(said)
          .isEqualTo(Files.readString(CASES.resolve(name.replaceFirst("\\.\\w+$", ".error.txt"))));
      assertThat(refinery.kept()).isEmpty();
    }
  }
}
