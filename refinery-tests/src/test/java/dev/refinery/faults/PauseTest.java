package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import dev.refinery.testing.TestRefinery.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A failure stays in its table and in those that read it. */
@Tag("faults")
class PauseTest {
  private static final String PROJECT =
      """
      sources: {items: {key: [id]}}
      tables:
        shares: {key: [id], sql: "SELECT id, kind, %s AS part FROM items"}
        totals: {key: [kind], sql: "SELECT kind, SUM(part) AS total FROM shares GROUP BY kind"}
        kinds: {key: [id], sql: "SELECT id, kind FROM items"}
      consumers:
        mart:
          to: [{type: jdbc}]
          tables:
            doubled: {key: [kind], sql: "SELECT kind, 2 * total AS twice FROM totals"}
        desk:
          to: [{type: jdbc}]
          tables:
            listed: {key: [id], sql: "SELECT id FROM kinds"}
            single: {key: [kind], sql: "SELECT kind, id FROM kinds"}
      """;

  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void aFollowingRunGoesOnAndItsPausedTablesResumeByThemselves() throws Exception {
    shop.flink("parallelism.default", "2").define(PROJECT.formatted("100 / n"));
    shop.send("1 a 10", "2 b 20");
    Running run = shop.follow();
    shop.awaitRows(run, "mart.doubled", "a 20", "b 10");
    Scenario.await(run, () -> "the desk", () -> shop.rows("desk.single").size() == 2);

    shop.send("3 b 0", "4 d 50");
    Scenario.awaitOutput(run, shop.qualified("desk.single") + " is paused");
    Scenario.await(run, () -> "the list", () -> shop.rows("desk.listed").size() == 4);
    assertThat(run.output())
        .contains("Division by zero", "several rows for the key (kind = b)")
        .containsPattern("totals is paused at commit \\d+, since .*, as it waits for .*shares");
    shop.assertRows("totals", "a 10", "b 5");
    shop.assertRows("desk.single", "a 1", "b 2");
    shop.assertArchived(4);

    shop.send("3 c 25");
    shop.awaitRows(run, "mart.doubled", "a 20", "b 10", "c 8", "d 4");
    Scenario.awaitOutput(run, shop.qualified("desk.single") + " has resumed");
    shop.assertRows("desk.single", "a 1", "b 2", "c 3", "d 4");

    Scenario.await(run, () -> "the group's offsets", () -> groupOffsets().equals(List.of(5L)));

    shop.write(PROJECT.formatted("200 / n"));
    Scenario.awaitOutput(run, "refinery.yaml changed");
    run.stop().succeeded();
    shop.write(PROJECT.formatted("100 / n"));
    shop.call("verify").succeeded();
    assertThat(shop.epochs("audit.commits")).hasSize(1);
  }

  @Test
  void anEditThatFailsLeavesTheOldTableWhichEveryCommandCallsPaused() throws Exception {
    shop.withOneCommitPerRun().define(PROJECT.formatted("n")).send("1 a 10", "2 b 0");
    shop.run();

    shop.write(PROJECT.formatted("100.0 / n"));
    shop.send("3 c 5");
    assertThat(shop.failure("run"))
        .contains("shares is paused at commit 1", "Consumer mart is paused")
        .doesNotContain("Consumer desk is paused");
    shop.assertRows("shares", "1 a 10", "2 b 0");
    shop.assertRows("desk.listed", "1", "2", "3");
    assertThat(shop.rows("audit.commits", "commit_id", "paused").get(1)).contains("shares");

    assertThat(shop.call("query", "SELECT * FROM totals").succeeded().err())
        .contains("totals is paused at commit 1");
    assertThat(shop.call("query", "--as-of=2", "SELECT * FROM shares").succeeded().err())
        .contains("shares is paused at commit 1");
    assertThat(shop.call("get", "doubled", "a").succeeded().err()).contains("doubled is paused");
    assertThat(shop.call("status", "--check").out())
        .contains(
            "paused: " + shop.qualified("shares"), "paused: " + shop.qualified("mart.doubled"));
    assertThat(shop.call("verify").succeeded().out())
        .contains("Consumer mart is paused", "Every table that is not paused equals")
        .containsPattern("shares is paused at commit 1.* It is not compared")
        .containsPattern("ok +" + shop.qualified("kinds"));

    shop.send("2 b 50");
    assertThat(shop.run().err()).doesNotContain("Phase 1 builds");
    assertThat(shop.query("SELECT kind, CAST(twice AS INT) FROM " + shop.qualified("mart.doubled")))
        .containsExactly("a,20", "b,4", "c,40");
    shop.call("verify").succeeded();
  }

  @Test
  void aSourceThatFailsARuleOrHasAGapIsPausedWhileItsRawTableAndOtherSourcesGoOn()
      throws Exception {
    String project =
        """
        sources:
          items: {key: [id], history: true, retain: {raw: 1s}, expect: {small: {check: n < 100, on_fail: %s}}}
          notes: {files: notes/*, key: [id]}
        """
            + Scenario.TOTALS;
    Path notes = Files.createDirectories(shop.folder().resolve("notes"));
    Files.writeString(notes.resolve("1.csv"), "id\n1\n");
    shop.withOneCommitPerRun().define(project.formatted("fail")).send("1 a 10", "2 b 20");
    shop.run();

    Files.writeString(notes.resolve("2.csv"), "id\n2\n");
    shop.send("3 a 300", "1 a 11");
    assertThat(shop.failure("run"))
        .contains("items is paused at commit 1", "fails the rule small", "totals is paused");
    shop.send("2 b 21");
    shop.failure("run");
    shop.assertRows("items", "1 a 10", "2 b 20");
    shop.assertRows("notes", "1", "2");
    assertThat(shop.rows("raw.items", "_kafka_offset"))
        .as("None of them expires")
        .contains("2", "3", "4");
    assertThat(shop.call("verify").succeeded().out())
        .containsPattern("ok +" + shop.qualified("notes"));

    shop.write(project.formatted("reject"));
    assertThat(shop.run().err()).contains("builds only items, totals");
    shop.assertRows("totals", "a 11", "b 21");
    assertThat(shop.rows("items_history", "n")).containsExactly("10", "11", "20", "21");

    Files.writeString(notes.resolve("3.csv"), "id\n3\n");
    shop.send("4 a 40", "1 a 12");
    shop.broker().deleteBefore(shop.topic(), 6);
    assertThat(shop.failure("run"))
        .contains("items is paused", "--accept-gaps")
        .doesNotContain("builds");
    shop.assertRows("notes", "1", "2", "3");
    assertThat(shop.call("run", "--accept-gaps").succeeded().err())
        .contains("builds only items, totals");
    shop.assertRows("totals", "a 12", "b 21");
    shop.call("verify").succeeded();
  }

  private List<Long> groupOffsets() {
    try (Admin admin =
        Admin.create(Map.<String, Object>of("bootstrap.servers", shop.broker().address()))) {
      return Futures.getUnchecked(
              admin
                  .listConsumerGroupOffsets(shop.name() + ".phase-1")
                  .partitionsToOffsetAndMetadata())
          .values()
          .stream()
          .map(OffsetAndMetadata::offset)
          .toList();
    }
  }
}
