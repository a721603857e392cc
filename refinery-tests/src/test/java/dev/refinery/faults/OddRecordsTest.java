package dev.refinery.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery.Running;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Records that could cost stored rows, or be misread, through Kafka and the job. */
@Tag("faults")
class OddRecordsTest {
  private static final String LONG = "1930367167123456789";
  private static final String UNAVAILABLE = "'__debezium_unavailable_value'";

  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void noRecordCostsAStoredValueOrWidensEveryRow() throws Exception {
    shop.define("sources: {items: {key: [id], max_rejects: 100%}}");
    send("{'id': 2, 'n': 1, 'at': '2031-03-04T05:06:07Z'}");
    Running run = shop.follow();
    send("{'id': %s, 'n': %1$s, 'at': '2031-03-04T05:06:07.123456789Z'}".formatted(LONG));
    shop.awaitRows(
        run,
        "items",
        "2 1 2031-03-04T05:06:07Z",
        LONG + " " + LONG + " 2031-03-04T05:06:07.123456Z");
    assertThat(run.stop().err()).containsOnlyOnce("finer than a microsecond in at");

    send("{'id': 4.5}", "{'id': 3, 'n': 4.5}", "{'id': 4, 'at': '2031-03-04T05:06:07.000000001Z'}");
    send(
        IntStream.range(0, 4000)
            .mapToObj(i -> "'f" + i + "': 1")
            .collect(joining(",", "{'id': 5,", "}")));
    // In Avro, 25 is the byte that spells 2.
    ProducerRecord<String, String> delete = new ProducerRecord<>(shop.topic(), "2", null);
    delete.headers().add("__key_schema_id", "\0\0\0\0\1".getBytes(UTF_8));
    shop.broker().send(List.of(delete));

    assertThat(shop.run().err()).doesNotContain("finer than");
    assertThat(shop.rows("items", "id", "n")).containsExactly(LONG + " " + LONG, "2 1", "4 null");
    assertThat(shop.rows("audit.rejects", "_kafka_offset", "rule"))
        .containsExactly("2 misfit", "3 misfit", "5 too_large", "6 tombstone");
    assertThat(shop.epochs("audit.commits")).hasSize(1);
    shop.call("verify").succeeded();
  }

  @Test
  void flattenedEventsKeepValuesAndDeleteEvenOnceRawRecordsHaveExpired() throws Exception {
    shop.define(
        "sources: {items: {key: [id], order_by: n, history: true, evolve: false, retain: {raw:"
            + " 100ms}, columns: {essay: {required: true}}, expect: {told: essay IS NOT NULL}}}");
    send(
        "{'id': 1, 'n': 1, 'essay': 'long', '__deleted': 'false'}",
        "{'id': 2, 'n': 5, 'essay': 'short', '__deleted': 'false'}",
        "{'id': 3, 'n': 5, 'essay': 'third', '__deleted': 'false'}",
        "{'id': 2, 'n': null, 'essay': null, '__deleted': 'true'}");
    shop.run();
    shop.assertArchived(0);

    send(
        "{'id': 1, 'n': 2, 'essay': " + UNAVAILABLE + ", 'extra': 1, '__deleted': 'false'}",
        "{'id': 2, 'n': 4, 'essay': 'late', '__deleted': 'false'}",
        "{'id': 3, 'n': 0, 'essay': null, '__deleted': 'true'}");
    shop.runAsForetold("SELECT id, n, essay FROM items");

    shop.assertRows("items", "1 2 long");
    assertThat(shop.rows("items_history", "id", "essay", "valid_from", "valid_to"))
        .containsExactly("1 long 1 2", "1 long 2 null", "2 late 4 5", "2 short 5 5", "3 third 5 5");
    shop.call("verify").succeeded();
  }

  @Test
  void onlyADeleteMayLackItsOrderAndARequiredValue() throws Exception {
    shop.define(
        "sources: {items: {key: [id], order_by: n, delete_when: gone, columns: {n: {required:"
            + " true}}}}");
    send(
        "{'id': 1, 'n': 5}",
        "{'id': 2, 'n': 5}",
        "{'id': 1, 'gone': true}",
        "{'id': 2, 'gone': false}");

    shop.run();

    assertThat(shop.rows("items", "id", "n")).containsExactly("2 5");
    assertThat(shop.rows("audit.rejects", "_kafka_offset", "rule")).containsExactly("3 required");
  }

  @Test
  void aTableWithoutTraitsKeepsTheLongIntegersOfExpiredRecords() throws Exception {
    shop.define("sources: {items: {key: [id], delete_when: 'FALSE', retain: {raw: 100ms}}}");
    send("{'id': 1, 'n': {'list': [%s]}, 'm': 1, '__deleted': true}".formatted(LONG));
    shop.run();
    shop.assertArchived(0);
    try (OtherEngine engine = new OtherEngine(shop)) {
      engine
          .load("items")
          .updateProperties()
          .remove("refinery.traits")
          .remove("refinery.decoding")
          .commit();
    }

    send("{'id': 2, 'n': {'list': [4.5]}}", "{'id': 3, 'm': 4.5}");
    shop.run();

    assertThat(shop.query("SELECT id, n.list[1], m FROM items"))
        .containsExactly("1," + LONG + ",1.0", "3,,4.5");
  }

  @Test
  void changeEventsWaitForTheirWholeKeyAndKeepEachLifeAndTransaction() throws Exception {
    String project =
        """
        sources:
          items: {format: debezium-json, key: [%s], order_by: v, history: true, columns: {%s}}
          timed: {format: debezium-json, topic: %s, key: [id, line], history: true}
        """;
    shop.define(project.formatted("id", "", shop.topic()));
    change("c", 1, 9, "a");
    change("u", 1, 10, "b");
    change("u", 1, 11, "b");
    change("d", 1, 11, "c");
    change("c", 1, 10, "d");
    change("c", 2, 1, "e");

    assertThat(shop.failure("run"))
        .contains("items waits for line to be added to its key", "columns: {v: bigint}");
    assertThat(shop.rows("timed_history", "line", "v"))
        .containsExactly("1 10", "1 11", "1 9", "2 1");

    shop.write(project.formatted("id, line", "v: bigint", shop.topic()));
    shop.run();
    assertThat(shop.rows("items", "line", "v")).containsExactly("1 10", "2 1");
    assertThat(shop.rows("items_history", "line", "valid_from", "valid_to"))
        .containsExactly("1 10 null", "1 9 9", "2 1 null");

    // The last transaction goes on after the job has started over from its tables.
    shop.loseCheckpoints();
    change("u", 2, 2, "e");
    change("u", 2, 3, "f");
    shop.run();
    assertThat(shop.rows("timed_history", "line", "v")).endsWith("2 2", "2 3").hasSize(5);
    shop.call("verify").succeeded();
  }

  private void send(String... records) {
    for (String record : records) {
      shop.sendJson(0, record.replace('\'', '"'));
    }
  }

  /** As MySQL's connector sends it, all within one second. */
  private void change(String op, int line, int rank, String transaction) {
    String key = "{'id': 1, 'line': %d}".formatted(line);
    String value =
        "{'op': '%s', '%s': {'id': 1, 'line': %d, 'v': '%d'}, 'source': {'ts_ms': 1700000000000, 'gtid': '%s'}}"
            .formatted(op, op.equals("d") ? "before" : "after", line, rank, transaction);
    shop.broker()
        .send(
            List.of(
                new ProducerRecord<>(
                    shop.topic(), key.replace('\'', '"'), value.replace('\'', '"'))));
  }
}
