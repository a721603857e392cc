package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.FaultyCatalog.Reply;
import dev.refinery.testing.TestRefinery.Result;
import dev.refinery.testing.TestRefinery.Running;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class RedeliveryTest {
  @RegisterExtension final Scenario shop = new Scenario();
  private long deliveries;

  @Test
  void everyCommitHasOneContentOfAFileWhileFollowing() throws Exception {
    shop.flink("parallelism.default", "2")
        .flink("execution.checkpointing.interval", "50 ms")
        .kafka("max.poll.records", "1")
        .write(
            """
            sources:
              items:
                files: {path: items/*, redelivery: replace}
                partitions: 2
                key: [id]
                order_by: n
                history: true
                delete_when: kind = 'gone'
                expect: {small: n < 100}
              days: {files: {path: days/*, redelivery: replace}}
            """
                + Scenario.TOTALS
                + Scenario.MART);
    String first = "id,kind,n\n1,a,20\n2,a,20\n3,gone,20\n4,a,20\n5,a,500\n";
    deliver("items/a.csv", "id,kind,n\n1,b,10\n3,b,10\n");
    deliver("items/b.csv", first);
    deliver("days/mon.jsonl", "{\"n\": 1}\n{\"n\": 1}\n");
    deliver("days/tue.csv", "n\n2\n");
    Running run = shop.follow();
    shop.assertRows("items", "1 a 20", "2 a 20", "4 a 20");
    int earlier = shop.commits("audit.commits").size() - 1;

    // What the old content had beaten or deleted is back, and a lower order_by counts.
    deliver("items/b.csv", "id,kind,n\n2,a,5\n6,a,6\n");
    deliver("days/mon.jsonl", "");
    shop.awaitRows(run, "days", "2");
    shop.awaitRows(run, "items", "1 b 10", "2 a 5", "3 b 10", "6 a 6");
    shop.assertRows("audit.rejects");
    assertThat(shop.rows("items_history", "id", "n")).containsExactly("1 10", "2 5", "3 10", "6 6");
    shop.awaitRows(run, "mart.doubled", "a 22", "b 40");

    deliver("items/b.csv", first);
    deliver("days/mon.jsonl", "{\"n\": 1}\n{\"n\": 1}\n");
    shop.awaitRows(run, "days", "1", "1", "2");
    shop.awaitRows(run, "mart.doubled", "a 120");
    run.stop().succeeded();

    assertThat(states(earlier, "items", "id", "n"))
        .containsExactly("[1 20, 2 20, 4 20]", "[1 10, 2 5, 3 10, 6 6]");
    assertThat(states(earlier, "days", "n")).containsExactly("[1, 1, 2]", "[2]");
    assertThat(shop.call("verify").succeeded().out())
        .contains(
            "items: 14 records in Kafka, 14 in raw: 4 applied, 9 superseded, 1 rejected\n",
            "days: 6 records in Kafka, 6 in raw: 3 applied, 3 superseded, 0 rejected\n");
  }

  @Test
  void replacementOutlastsATornCommitExpiredRecordsAndTheSetting() throws Exception {
    String project =
        """
        sources:
          items:
            files: {path: in/*, redelivery: %1$s}
            key: [id]
            history: true
            retain: {raw: 100ms}
          days: {files: {path: in/*, redelivery: %1$s}}
        """;
    shop.withFaultyCatalog().withOneCommitPerRun().write(project.formatted("replace"));
    deliver("in/a.csv", "id,n\n1,1\n2,1\n");
    deliver("in/b.csv", "id,n\n3,1\n4,1\n");
    shop.run();
    shop.assertArchived(0);

    deliver("in/a.csv", "id,n\n1,2\n3,2\n");
    FaultyCatalog.failCommit(shop.folder(), shop.qualified("audit.commits"), Reply.UNKNOWN);
    assertThat(shop.failure("run")).contains("The catalog does not answer");
    shop.loseCheckpoints();
    shop.write(project.formatted("append"));
    shop.call("rebuild", "days").succeeded();

    shop.assertRows("items", "1 2", "3 2", "4 1");
    assertThat(shop.rows("items_history", "id", "n")).containsExactly("1 2", "3 1", "3 2", "4 1");
    shop.assertRows("days", "1 2", "3 2", "3 1", "4 1");
  }

  @Test
  void changedFilesUndoNoCorrectionAndNothingLandsTwiceWhenKafkaIsLost() throws Exception {
    shop.withOneCommitPerRun()
        .write(
            """
            sources:
              items: {files: in, key: [id], history: true}
              swapped: {files: {path: in, redelivery: replace}, key: [id]}
              visits: {files: visits}
            tables:
              pairs:
                sql: >
                  SELECT a.n AS a, b.n AS b FROM visits a JOIN visits b
                  ON a._source_file = b._source_file AND a._source_row = b._source_row
                  WHERE a.n < b.n
            """);
    deliver("in/9.csv", "id,n\n1,5\n2,7\n");
    deliver("in/10.csv", "id,n\n1,4\n3,1");
    deliver("visits/today.csv", "n\n1\n2");
    shop.run();

    deliver("in/9.csv", "n;id\r\n8;2\r\n5;1\r\n");
    deliver("in/10.csv", "id,n\n1,4\n3,15\n");
    deliver("visits/monday.csv", "n\n1\n25\n");
    deliver("visits/today.csv", "n\n3\n");
    String renamed = "visits/today.csv was renamed to visits/monday.csv";
    Result foretold = shop.call("check").succeeded();
    assertThat(foretold.err()).contains(renamed);
    assertThat(foretold.out()).containsPattern("items .*lands 2 records from 2 files");
    assertThat(shop.run().err()).contains(renamed, "Landed items: 2 records from 2 files");
    shop.assertRows("items", "1 4", "2 8", "3 15");
    shop.assertRows("swapped", "1 4", "2 8", "3 15");
    assertThat(shop.rows("items_history", "id", "n"))
        .containsExactly("1 4", "1 5", "2 7", "2 8", "3 15");
    shop.assertRows("visits", "1", "25", "3");
    shop.assertRows("pairs", "1 3");

    // A run that stops at a gap has landed this file, but not archived it.
    deliver("visits/tuesday.csv", "n\n4\n");
    for (List<String> lost : List.of(List.of("raw.visits", "landed"), List.of("raw.visits"))) {
      for (String topic : lost) {
        shop.broker().createAgain(shop.name() + "." + topic);
      }
      assertThat(shop.failure("run")).contains("Landed visits: 1 record", "--accept-gaps");
    }
    shop.broker().createAgain(shop.name() + ".landed");
    // Its rotation is followed, though what has landed is in doubt.
    deliver("visits/rotated.csv", "n\n4\n");
    deliver("visits/tuesday.csv", "n\n5\n");
    assertThat(shop.call("run", "--accept-gaps").succeeded().err())
        .contains("Landed visits: 1 record")
        .containsOnlyOnce("Landed");
    shop.assertRows("visits", "1", "25", "3", "4", "5");
    shop.call("verify").succeeded();
  }

  @Test
  void aGrownFileKeepsItsEarlierCopyOnlyWhereTheTableForbidsDeletes() throws Exception {
    shop.withOneCommitPerRun().write("sources: {items: {files: in}, kept: {files: in}}");
    deliver("in/a.csv", "n\n1\n");
    shop.run();
    try (OtherEngine engine = new OtherEngine(shop)) {
      engine.load("raw.kept").updateProperties().set("gc.enabled", "false").commit();
    }

    deliver("in/a.csv", "n\n1\n2\n");
    shop.run();

    assertThat(copies("raw.items")).hasSize(1);
    assertThat(copies("raw.kept")).hasSize(2);
  }

  private String[] copies(String raw) {
    URI kept = URI.create(shop.table(raw).properties().get("refinery.kept-files"));
    return Path.of(kept).resolve("files").toFile().list();
  }

  /** Under another name first, and old enough to land at once. */
  private void deliver(String name, String text) throws IOException {
    Path file = shop.folder().resolve(name);
    Files.createDirectories(file.getParent());
    Path hidden = Files.writeString(file.resolveSibling(".part"), text);
    Files.setLastModifiedTime(hidden, FileTime.from(++deliveries, TimeUnit.SECONDS));
    Files.move(hidden, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** The different contents that a table has had in the later commits. */
  private List<String> states(int skipped, String table, String... columns) {
    return shop.commits("audit.commits").stream()
        .skip(skipped)
        .map(commit -> commit.snapshots().get(shop.qualified(table)))
        .map(snapshot -> shop.rowsAt(table, snapshot, columns).toString())
        .distinct()
        .toList();
  }
}
