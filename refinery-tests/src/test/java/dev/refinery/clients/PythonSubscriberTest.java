package dev.refinery.clients;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import dev.refinery.testing.Python;
import dev.refinery.testing.TestRefinery;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Confluent's client for Python reads published topics from their beginning. */
@Tag("servers")
class PythonSubscriberTest {
  private static final String PROJECT =
      """
      name: shop
      commit_every: 500ms
      sources:
        orders:
          files: orders/*.jsonl
          key: [ref.ID]
          delete_when: gone
          columns: {price: "decimal(9,2)"}
          publish: true
        visits: {files: visits/*.jsonl, publish: true}
      tables:
        sales: {key: [id], publish: true, sql: "SELECT %s FROM orders o"}
      consumers:
        ml:
          to: [{type: kafka}]
          tables:
            towns: {key: [town], sql: "SELECT town, COUNT(*) AS n FROM sales GROUP BY town"}
      """;

  @TempDir Path folder;

  @Test
  void foldsTopicsToTheirTablesAfterLostStateAndChangedSql() throws Exception {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery
          .write("refinery.yaml", PROJECT.formatted("CAST(o.`ref`.id AS INT) AS id, town"))
          .write("visits/1.jsonl", "{\"page\": \"a\"}\n{\"page\": \"a\"}\n")
          .write("orders/1.jsonl", order(1, "\"Bern\"", false) + order(2, "\"Oslo\"", false))
          .call("run")
          .succeeded();

      FileUtils.deleteDirectory(folder.resolve(".refinery/checkpoints").toFile());
      String columns = "o.`ref`.id AS id, town, price AS `unit price`, placed, tags";
      refinery
          .write("refinery.yaml", PROJECT.formatted(columns))
          .write("orders/2.jsonl", order(3, "null", false));
      TestRefinery.Running run = refinery.follow().awaitFollowing();
      assertThat(run.output()).contains("The topic shop_ml.towns is published");
      refinery.write("orders/3.jsonl", order(2, "null", true) + order(1, "\"Zug\"", false));

      String rest =
          ", \"unit_price\": \"-0.05\", \"placed\": \"2031-03-04 05:06:07.000008+00:00\","
              + " \"tags\": [{\"tag\": \"x\"}]}";
      List<String> sales =
          List.of(
              "{\"id\": 1} {\"id\": 1, \"town\": \"Zug\"" + rest,
              "{\"id\": 3} {\"id\": 3, \"town\": null" + rest);
      List<String> towns =
          List.of(
              "{\"town\": \"Zug\"} {\"town\": \"Zug\", \"n\": 1}",
              "{\"town\": null} {\"town\": null, \"n\": 1}");
      // A commit's records arrive one by one.
      Multiset<String> expected = HashMultiset.create(Iterables.concat(sales, towns));
      run.await(
          () -> HashMultiset.create(fold(run, "shop.sales", "shop_ml.towns")).equals(expected));
      assertThat(fold(run, "shop.orders", "shop.visits"))
          .map(line -> line.substring(0, line.indexOf('}') + 1))
          .containsExactlyInAnyOrder(
              "{\"ref_id\": 1}",
              "{\"ref_id\": 3}",
              "{\"_kafka_partition\": 0, \"_kafka_offset\": 0}",
              "{\"_kafka_partition\": 0, \"_kafka_offset\": 1}");
      run.stop().succeeded();
      assertThat(refinery.call("verify").succeeded().out())
          .contains("phase 1: its topics equal its tables", "ml: its topics equal its tables");
    }
  }

  private static String order(int id, String town, boolean gone) {
    return """
    {"ref": {"id": %d}, "town": %s, "gone": %s, "price": -0.05, \
    "placed": "2031-03-04T05:06:07.000008Z", "tags": [{"tag": "x"}]}
    """
        .formatted(id, town, gone);
  }

  private List<String> fold(TestRefinery.Running run, String... topics) {
    Matcher registry = Pattern.compile("The schema registry is at (\\S+)").matcher(run.output());
    assertThat(registry.find()).isTrue();
    List<String> arguments = new ArrayList<>(List.of(run.broker(), registry.group(1)));
    arguments.addAll(List.of(topics));
    return Python.run("fold_topic.py", arguments).lines().toList();
  }
}
