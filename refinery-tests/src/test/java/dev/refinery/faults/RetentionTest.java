package dev.refinery.faults;

import static dev.refinery.faults.Scenario.TOTALS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Once the raw layer has expired, only the tables know what happened. */
@Tag("faults")
class RetentionTest {
  @RegisterExtension final Scenario shop = new Scenario().withOneCommitPerRun();

  @Test
  void deletesStayDeadAgainstOlderRecordsWithoutCheckpointsOrRawRecords() throws Exception {
    shop.define(expiring("key: [id], order_by: n, delete_when: \"kind = 'gone'\""));
    shop.send("1 a 10", "2 a 20", "3 a 30", "1 gone 11");
    shop.sendTombstone(2);
    runAndExpire();
    shop.loseCheckpoints();

    shop.send("1 a 5", "2 a 15", "3 a 25", "4 b 1");
    runAndExpire();
    shop.assertRows("items", "3 a 30", "4 b 1");
    shop.assertRows("totals", "a 30", "b 1");

    // The job that resumed must have handed the deletes on in its turn.
    shop.loseCheckpoints();
    shop.send("1 a 12", "2 a 19");
    shop.run();
    shop.assertRows("items", "1 a 12", "3 a 30", "4 b 1");
    shop.assertRows("totals", "a 42", "b 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"key: [id]", "format: json"})
  void newColumnAndWideningKeepRowsWhoseRawRecordsHaveExpired(String source) throws Exception {
    shop.define(expiring(source)).send("1 a 10", "2 b 20");
    runAndExpire();

    shop.sendJson(3, "{\"id\": 3, \"kind\": \"a\", \"n\": 30, \"note\": \"new\"}");
    runAndExpire();
    shop.assertRows("items", "1 a 10 null", "2 b 20 null", "3 a 30 new");

    shop.send("4 b 0.5");
    shop.run();
    shop.assertRows("items", "1 a 10.0 null", "2 b 20.0 null", "3 a 30.0 new", "4 b 0.5 null");
    shop.assertRows("totals", "a 40.0", "b 20.5");
  }

  @Test
  void changedRuleAndRebuildAreRefusedOnceRawRecordsHaveExpired() throws Exception {
    shop.define(expiring("key: [id]")).send("1 a 10", "2 a 200");
    runAndExpire();

    assertThat(shop.failure("rebuild"))
        .contains("items cannot be derived again", shop.qualified("raw.items"));
    shop.write(expiring("key: [id], expect: {small: n < 100}"));
    assertThat(shop.failure("run")).contains("items cannot be derived again", "Undo the change");
    shop.assertRows("items", "1 a 10", "2 a 200");

    shop.write(expiring("key: [id]"));
    shop.send("1 a 11");
    shop.run();
    shop.assertRows("totals", "a 211");
  }

  @Test
  void aRuleThatStopsTheJobCanBeRelaxedOnceRawRecordsHaveExpired() throws Exception {
    String project =
        """
        sources:
          items: {key: [id], retain: {raw: 100ms}, expect: {small: {check: n < 100, on_fail: %s}}}
        tables:
          few: {key: [id], sql: "SELECT id, n FROM items", expect: {tiny: n < 50}}
        """;
    shop.define(project.formatted("fail")).send("1 a 10", "2 b 60");
    runAndExpire();
    shop.send("3 a 200");
    assertThat(shop.failure("run")).contains("offset 2) fails the rule small");

    shop.write(project.formatted("reject"));
    shop.run();
    shop.assertRows("items", "1 a 10", "2 b 60");
    assertThat(shop.rows("audit.rejects", "source", "_kafka_offset"))
        .containsExactly("few null", "items 2");
    shop.call("verify").succeeded();
  }

  @Test
  void stagingRetentionReachesTheTopicWhenItIsCreatedAndWhenItChanges() throws Exception {
    shop.write("sources: {items: {retain: {staging: 2d}}}");
    shop.run();
    assertThat(shop.broker().setting(shop.topic(), "retention.ms")).isEqualTo("172800000");

    shop.write("sources: {items: {retain: {staging: 3h}}}");
    shop.run();
    assertThat(shop.broker().setting(shop.topic(), "retention.ms")).isEqualTo("10800000");
  }

  private static String expiring(String source) {
    return "sources: {items: {" + source + ", retain: {raw: 100ms}}}\n" + TOTALS;
  }

  private void runAndExpire() {
    shop.run();
    shop.assertArchived(0);
  }
}
