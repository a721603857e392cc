package dev.refinery.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.testing.Python;
import dev.refinery.testing.TestRefinery;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Confluent's client for Python, in the interpreter that REFINERY_TEST_PYTHON names. */
@Tag("servers")
class PythonAvroTest {
  private static final String OTHER_REGISTRY = "REFINERY_TEST_REGISTRY";
  private static final String ROWS =
      "SELECT id, quantity, price, placed, code, due, ship_to.city, labels['gift'] AS gift FROM"
          + " orders";

  @TempDir Path folder;

  @Test
  void producesTwoVersionsThroughTheEmbeddedRegistry() throws Exception {
    check(null);
  }

  /** Such as Apicurio's {@code /apis/ccompat/v6}. */
  @Test
  @EnabledIfEnvironmentVariable(named = OTHER_REGISTRY, matches = ".+")
  void producesTwoVersionsThroughAnotherRegistry() throws Exception {
    check(System.getenv(OTHER_REGISTRY));
  }

  private void check(String otherRegistry) throws Exception {
    String topic = "orders-" + UUID.randomUUID();
    try (TestRefinery refinery = new TestRefinery(folder);
        EmbeddedRegistry empty = EmbeddedRegistry.start(folder.resolve("empty"))) {
      refinery.write(
          "refinery.yaml",
          """
          name: shop
          commit_every: 500ms
          sources:
            orders: {topic: %s, format: avro, key: [id]}
          profiles:
            other: {registry: {url: "%s"}}
            gone: {registry: {url: "%s/gone"}}
          """
              .formatted(topic, otherRegistry, empty.url()));
      TestRefinery.Running run =
          otherRegistry == null ? refinery.follow() : refinery.follow("--profile", "other");
      String broker = run.broker();
      Matcher printed = Pattern.compile("The schema registry is at (\\S+)").matcher(run.output());
      assertThat(printed.find()).isEqualTo(otherRegistry == null);
      Python.run(
          "produce_avro.py",
          List.of(broker, otherRegistry == null ? printed.group(1) : otherRegistry, topic));
      try (Lake lake =
          new LakeAddress(EmbeddedCatalog.properties(folder.resolve(".refinery"))).open()) {
        run.await(
            () ->
                CommitLog.last(lake, TableName.commits("shop"))
                    .filter(commit -> commit.offsets().records() == 10)
                    .isPresent());
      }
      run.stop().succeeded();
      assertTables(refinery);

      refinery.call("rebuild", "--profile", "gone").succeeded();
      refinery.call("verify", "--profile", "gone").succeeded();
      assertTables(refinery);
    }
  }

  private static void assertTables(TestRefinery refinery) {
    assertThat(refinery.call("query", "--format", "csv", ROWS).succeeded().out().lines().skip(1))
        .containsExactlyInAnyOrder(
            "1,1,9.90,2031-03-04T05:06:07.000008Z,2031-01-01,,,",
            "2,5000000000,-0.05,2031-03-04T05:06:07.000008Z,,2031-04-01,Zürich,yes");
    String rejects = "SELECT _kafka_offset, rule FROM shop_audit.rejects";
    assertThat(refinery.call("query", "--format", "csv", rejects).succeeded().out().lines().skip(1))
        .containsExactlyInAnyOrder("7,malformed", "8,unknown_schema", "9,malformed");
  }
}
