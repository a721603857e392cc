package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.FaultyCatalog.Reply;
import dev.refinery.testing.TestRefinery.Running;
import java.io.IOException;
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
