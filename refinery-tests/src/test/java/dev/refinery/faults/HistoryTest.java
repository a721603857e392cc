package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Histories across checkpoints, resumes, new columns and expiry, and the SQL that reads them. */
@Tag("faults")
class HistoryTest {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";
  private static final String MEMBERS = "key: [id], order_by: seq, delete_when: gone";
  private static final String[] BOUNDS = {"id", "tier", "valid_from", "valid_to"};
  private static final String READERS =
      """
      tables:
        tiers:
          key: [visit]
          sql: >
            SELECT v.visit, h.tier FROM visits v LEFT JOIN items_history h
            ON h.id = v.id AND h.valid_from <= v.seq AND (h.valid_to IS NULL OR v.seq < h.valid_to)
      consumers:
        mart:
          tables:
            counts: {key: [id], sql: "SELECT id, COUNT(*) AS n FROM items_history GROUP BY id"}
      """;

  @RegisterExtension final Scenario shop = new Scenario().withOneCommitPerRun();

  private final long start = Instant.now().minusSeconds(600).toEpochMilli();
  private final List<ProducerRecord<String, String>> records = new ArrayList<>();
  private int sent;

  @Test
  void revisionsSurviveWhateverBecomesOfTheStateAndTheRawLayer() throws Exception {
    shop.broker().ensureTopic(shop.topic(), 2);
    shop.broker().ensureTopic(topic("accounts"), 2);
    shop.broker().ensureTopic(topic("visits"), 1);
    define(false);
    member(1, 10, "bronze");
    member(1, 30, "gold");
    member(2, 10, "bronze");
    member(2, 20, "silver");
    record("items", 2, null);
    member(3, 10, "bronze");
    record("items", 3, "{\"id\": 3, \"seq\": 40, \"gone\": true}");
    record("items", 4, "{\"id\": 4, \"tier\": \"none\"}");
    account("c", 1, null, 1, "\"a\"");
    account("c", 2, null, 2, "\"b\"");
    account("u", 3, null, 1, '"' + UNAVAILABLE + '"');
    for (int seq : List.of(5, 15, 25, 35)) {
      record("visits", 0, "{\"visit\": %d, \"id\": 1, \"seq\": %<d}".formatted(seq));
    }
    run();
    shop.assertRows("raw.expiring");

    // Turned on for sources that have rows, of which one has no raw records left.
    define(true);
    member(3, 20, "late");
    assertThat(run()).contains("late_history lacks the revisions", "valid_to_field");
    assertRevisions(
        "items",
        "1 bronze 10 30, 1 gold 30 null, 2 bronze 10 20, 2 silver 20 20, 3 bronze 10 20,"
            + " 3 late 20 40, 4 none null null");
    assertRevisions("late", "1 gold 30 null, 3 late 20 40, 4 none null null");
    shop.assertRows("tiers", "5 null", "15 bronze", "25 bronze", "35 gold");

    // From the checkpoint, with a change of key and a truncate.
    member(1, 20, "silver");
    member(4, 10, "bronze");
    account("u", 4, 2, 4, "\"c\"");
    account("t", 5, null, 0, null);
    account("c", 6, null, 1, '"' + UNAVAILABLE + '"');
    assertThat(runAsForetold()).doesNotContain(" builds ");
    shop.assertRows("tiers", "5 null", "15 bronze", "25 silver", "35 gold");

    // From the tables, whose order_by widens.
    shop.loseCheckpoints();
    member(2, 15, "late");
    member(3, 50, "back");
    String huge = "10000000000000000000";
    record("items", 1, "{\"id\": 1, \"seq\": " + huge + ", \"tier\": \"top\", \"note\": \"new\"}");
    account("u", 7, null, 1, "\"d\"");
    assertThat(runAsForetold()).doesNotContain("raw.accounts from its start");
    String all =
        "1 bronze 10 20, 1 silver 20 30, 1 gold 30 "
            + huge
            + ", 1 top "
            + huge
            + " null,"
            + " 2 bronze 10 15, 2 late 15 20, 2 silver 20 20, 3 bronze 10 20,"
            + " 3 late 20 40, 3 back 50 null, 4 none null 10, 4 bronze 10 null";
    assertRevisions("items", all);
    assertRevisions("expiring", all);
    assertThat(shop.rows("accounts_history", "id", "valid_to_field", "valid_from", "valid_to"))
        .containsExactlyInAnyOrder(
            "1 a " + day(1) + " " + day(3),
            "1 a " + day(3) + " " + day(5),
            "1 null " + day(6) + " " + day(7),
            "1 d " + day(7) + " null",
            "2 b " + day(2) + " " + day(4),
            "4 c " + day(4) + " " + day(5));
    shop.assertRows("mart.counts", "1 4", "2 3", "3 3", "4 2");
    assertThat(shop.call("get", "items_history", "1", huge).succeeded().out()).contains("top");
    assertThat(shop.call("verify").succeeded().out()).contains("late_history: 8 rows");

    List<String> accounts = shop.rows("accounts_history");
    shop.call("rebuild", "items", "accounts").succeeded();
    assertRevisions("items", all);
    assertThat(shop.rows("accounts_history")).isEqualTo(accounts);
  }

  private void define(boolean history) throws IOException {
    String copy = MEMBERS + ", topic: " + shop.topic() + ", retain: {raw: 100ms}";
    shop.flink("parallelism.default", "2")
        .write(
            """
            sources:
              items: {%1$s, history: %3$s}
              expiring: {%2$s, history: true}
              late: {%2$s, history: %3$s}
              accounts: {format: debezium-json, key: [id], history: true}
              visits: {}
            %4$s
            """
                .formatted(MEMBERS, copy, history, history ? READERS : ""));
  }

  private String run() {
    shop.broker().send(records);
    records.clear();
    return shop.run().err();
  }

  private String runAsForetold() {
    shop.broker().send(records);
    records.clear();
    String sql =
        """
        SELECT CONCAT_WS(' ', 'item', tier, CAST(valid_from AS STRING), CAST(valid_to AS STRING))
        FROM expiring_history
        UNION ALL SELECT CONCAT_WS(' ', 'account', valid_to_field, CAST(valid_to AS STRING))
        FROM accounts_history
        UNION ALL SELECT CONCAT_WS(' ', 'visit', tier) FROM tiers
        """;
    return shop.runAsForetold(sql).err();
  }

  private void assertRevisions(String source, String revisions) {
    assertThat(shop.rows(source + "_history", BOUNDS))
        .as(source)
        .containsExactlyInAnyOrder(revisions.split(", "));
  }

  private void member(int id, int seq, String tier) {
    record("items", id, "{\"id\": %d, \"seq\": %d, \"tier\": \"%s\"}".formatted(id, seq, tier));
  }

  /** An account has a column of its own called valid_to. */
  private void account(String op, int day, @Nullable Integer oldId, int id, @Nullable String text) {
    record(
        "accounts",
        id,
        "{\"op\": \"%s\", \"before\": %s, \"after\": %s, \"source\": {\"ts_ms\": %d}}"
            .formatted(
                op,
                oldId == null ? null : "{\"id\": " + oldId + "}",
                text == null ? null : "{\"id\": %d, \"valid_to\": %s}".formatted(id, text),
                day(day).toInstant().toEpochMilli()));
  }

  private static OffsetDateTime day(int day) {
    return OffsetDateTime.of(2025, 1, day, 0, 0, 0, 0, ZoneOffset.UTC);
  }

  private void record(String source, int id, @Nullable String value) {
    records.add(
        new ProducerRecord<>(topic(source), id % 2, start + sent++, "{\"id\": " + id + "}", value));
  }

  private String topic(String source) {
    return shop.name() + ".raw." + source;
  }
}
