package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A table's changes, as Debezium sends them to three partitions, against that table. One source
 * keeps its raw layer, and the other has only its tables to resume from.
 */
@Tag("faults")
class DebeziumTest {
  private static final int PARTITIONS = 3;
  private static final int KEYS = 25;
  private static final String UNAVAILABLE = "__debezium_unavailable_value";
  private static final String RULES =
      "format: debezium-json, key: [id], delete_when: \"note LIKE 'void%'\", expect: {noted: note"
          + " IS NOT NULL, counted: n >= 0}, columns: {n: bigint}, max_rejects: 100%";

  private static final String EVERYTHING =
      """
      SELECT 'items', id, n, note FROM items UNION ALL SELECT 'expiring', id, n, note FROM expiring
      UNION ALL SELECT source, _kafka_partition, _kafka_offset, rule FROM %s_audit.rejects
      """;

  @RegisterExtension final Scenario shop = new Scenario().withOneCommitPerRun();

  private final Random random = new Random(1);
  private final Map<Integer, Item> table = new TreeMap<>();
  private final List<ProducerRecord<String, String>> records = new ArrayList<>();
  private final long start = Instant.now().minusSeconds(600).toEpochMilli();
  private int changes;
  private int warnings;
  private final List<String> rejects = new ArrayList<>();

  /** The note is null where a change of key has lost it. */
  private record Item(int n, @Nullable String note) {}

  @Test
  void theTableEqualsTheDatabaseAcrossCheckpointsResumesAndARebuild() throws Exception {
    shop.broker().ensureTopic(shop.topic(), PARTITIONS);
    shop.flink("parallelism.default", "2")
        .write(
            """
            sources:
              items: {%1$s}
              expiring: {%1$s, topic: %2$s, retain: {raw: 100ms}}
            tables:
              totals: {sql: "SELECT COUNT(*) AS items, COUNT(note) AS notes FROM items"}
            """
                .formatted(RULES, shop.topic()));
    change(60);
    truncate(0);
    change(60);
    send();
    shop.run();
    compare();

    // The second truncate is read after the rows that follow it in other partitions.
    change(20);
    truncate(1);
    change(60);
    List<ProducerRecord<String, String>> late =
        records.stream().filter(record -> record.partition() == 1).toList();
    records.removeAll(late);
    send();
    shop.run();
    records.addAll(late);

    shop.loseCheckpoints();
    change(40);
    send();
    shop.runAsForetold(EVERYTHING.formatted(shop.name()));
    compare();
    assertThat(rejects).contains("counted reject", "misfit reject", "malformed reject");
    shop.call("verify").succeeded();

    shop.call("rebuild", "items").succeeded();
    compare();
  }

  private void change(int count) {
    for (int i = 0; i < count; i++) {
      int id = random.nextInt(KEYS);
      int dice = random.nextInt(10);
      Item item = table.get(id);
      if (item == null || dice == 0) {
        String note = (random.nextInt(5) == 0 ? "void" : "note") + changes;
        table.put(id, new Item(changes, note));
        event(id, item == null ? "c" : "u", null, row(id, note));
      } else if (dice <= 2) {
        table.remove(id);
        event(id, "d", "{\"id\": " + id + "}", null);
        record(id % PARTITIONS, "{\"id\": " + id + "}", null);
      } else if (dice == 3) {
        int unused = id + PARTITIONS * KEYS * changes;
        table.remove(id);
        table.put(unused, new Item(changes, null));
        event(unused, "u", "{\"id\": " + id + "}", row(unused, UNAVAILABLE));
        warnings++;
      } else if (dice == 4) {
        table.remove(id);
        reject(
            id + PARTITIONS * KEYS * changes,
            "{\"id\": " + id + "}",
            random.nextBoolean() ? "counted" : "misfit");
      } else {
        if (dice == 5) {
          reject(id, null, List.of("counted", "misfit", "malformed").get(rejects.size() % 3));
          warnings++;
        }
        table.put(id, new Item(changes, item.note()));
        event(id, "u", null, row(id, UNAVAILABLE));
      }
    }
  }

  private void reject(int id, @Nullable String before, String rule) {
    String n = Map.of("counted", "-1", "misfit", "\"many\"", "malformed", "").get(rule);
    event(id, "u", before, "{\"id\": %d, \"note\": \"rejected\", \"n\": %s}".formatted(id, n));
    rejects.add(rule + " reject");
  }

  private void truncate(int partition) {
    table.clear();
    record(partition, null, envelope("t", null, null));
  }

  private String row(int id, String note) {
    return "{\"id\": %d, \"n\": %d, \"note\": \"%s\"}".formatted(id, changes, note);
  }

  private void event(int id, String op, @Nullable String before, @Nullable String after) {
    record(id % PARTITIONS, "{\"id\": " + id + "}", envelope(op, before, after));
  }

  private String envelope(String op, @Nullable String before, @Nullable String after) {
    return "{\"op\": \"%s\", \"before\": %s, \"after\": %s, \"ts_us\": %d}"
        .formatted(op, before, after, start * 1000 + changes);
  }

  /** Many records share each of Kafka's milliseconds. */
  private void record(int partition, @Nullable String key, @Nullable String value) {
    records.add(new ProducerRecord<>(shop.topic(), partition, start + changes++ / 16, key, value));
  }

  private void send() {
    shop.broker().send(records);
    records.clear();
  }

  private void compare() {
    Map<Integer, Item> shown =
        Maps.filterValues(table, item -> item.note() == null || !item.note().startsWith("void"));
    String[] rows =
        shown.entrySet().stream()
            .map(row -> row.getKey() + " " + row.getValue().n() + " " + row.getValue().note())
            .toArray(String[]::new);
    shop.assertRows("items", rows);
    shop.assertRows("expiring", rows);
    shop.assertRows("raw.expiring");
    shop.assertRows(
        "totals",
        rows.length + " " + shown.values().stream().filter(item -> item.note() != null).count());
    assertThat(shop.rows("audit.rejects", "source", "rule", "action"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(
                    rejects.stream(), Collections.nCopies(warnings, "unavailable warn").stream())
                .flatMap(fault -> Stream.of("items " + fault, "expiring " + fault))
                .toList());
  }
}
