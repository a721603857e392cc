package dev.refinery.faults;

import static dev.refinery.faults.Scenario.ITEMS_AND_TOTALS;
import static dev.refinery.faults.Scenario.await;
import static dev.refinery.faults.Scenario.awaitOutput;
import static dev.refinery.testing.FileTree.filesIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.TableMark;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.testing.TestRefinery.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class CleanUpTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void cleanUpSparesUncommittedFilesAndDeletesAStrayOne() throws Exception {
    shop.define(ITEMS_AND_TOTALS + "retain: {orphans: 1s}\n").send("1 a 10", "2 b 20");
    Running run = shop.follow();
    List<Path> folders = List.of(shop.dataFolder("items"), shop.dataFolder("raw.items"));
    Supplier<List<Path>> files =
        () -> folders.stream().flatMap(folder -> filesIn(folder).stream()).toList();
    Path stray = folders.get(0).resolve(TableMark.of(shop.table("items")).on("stray.parquet"));
    List<Path> uncommitted;

    // The committer waits for the catalog while the next checkpoint's files are written and age.
    // Its clean-up then comes before it has heard of them. That checkpoint's barrier may have
    // passed
    // already, and then only the raw table has some.
    try (Connection catalog =
            DriverManager.getConnection(EmbeddedCatalog.properties(shop.state()).get("uri"));
        Statement lock = catalog.createStatement()) {
      lock.execute("BEGIN EXCLUSIVE");
      List<Path> committed = files.get();
      for (int n = 1; n <= 12; n++) {
        shop.send("1 a " + n);
        Thread.sleep(100);
      }
      await(run, () -> "uncommitted files", () -> files.get().size() > committed.size());
      Thread.sleep(3000);
      uncommitted = files.get().stream().filter(file -> !committed.contains(file)).toList();
      Files.setLastModifiedTime(
          Files.writeString(stray, "left behind"), FileTime.from(Instant.now().minusSeconds(60)));
      lock.execute("ROLLBACK");
    }

    await(run, () -> "the stray file to go", () -> Files.notExists(stray));
    shop.awaitRows(run, "totals", "a 12", "b 20");
    assertThat(run.stop().succeeded().err()).doesNotContain("Trying again", "Planning again");
    assertThat(uncommitted).isNotEmpty().allMatch(Files::exists);
    shop.assertRows("items", "1 a 12", "2 b 20");
    shop.assertArchived(14);
    shop.assertEverySnapshotIsReadable();
  }

  @Test
  void expirySparesTheSnapshotOfALaggingConsumerWhichGoesOnInItsEpoch() throws Exception {
    shop.define(
        """
        retain: {snapshots: 500ms, orphans: 1s}
        sources: {items: {key: [id]}}
        tables:
          parts: {key: [id], sql: "SELECT id, 100 / n AS part FROM items"}
        consumers:
          mart:
            to: [{type: iceberg}]
            tables:
              shares: {key: [id], sql: "SELECT i.id, part FROM items i JOIN parts p ON p.id = i.id"}
        """);
    shop.send("1 a 10", "2 a 20");
    Running run = shop.follow();
    shop.awaitRows(run, "mart.shares", "1 10", "2 5");
    long needed = shop.table("items").currentSnapshot().snapshotId();

    // This row pauses one of the consumer's inputs, so it falls behind on the other.
    shop.send("1 a 0");
    awaitOutput(run, "parts is paused");
    shop.awaitRows(run, "items", "1 a 0", "2 a 20");
    long later = shop.table("items").currentSnapshot().snapshotId();
    shop.send("2 a 25");
    await(
        run, () -> "a later snapshot to expire", () -> shop.table("items").snapshot(later) == null);
    assertThat(shop.rowsAt("items", needed, "id", "n")).containsExactly("1 10", "2 20");

    shop.send("1 a 50");
    shop.awaitRows(run, "mart.shares", "1 2", "2 4");
    assertThat(shop.epochs("audit.commits_mart")).hasSize(1);
    await(
        run,
        () -> "the spared snapshot to expire",
        () -> shop.table("items").snapshot(needed) == null);
    run.stop().succeeded();
  }
}
