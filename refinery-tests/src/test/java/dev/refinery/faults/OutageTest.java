package dev.refinery.faults;

import static dev.refinery.faults.Scenario.ITEMS_AND_TOTALS;
import static dev.refinery.faults.Scenario.MART;
import static dev.refinery.faults.Scenario.await;
import static dev.refinery.faults.Scenario.awaitOutput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.TestRefinery.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An outage lasts a few seconds; {@code -Doutage.seconds=60} makes it a minute. */
@Tag("faults")
class OutageTest {
  private static final Duration OUTAGE = Duration.ofSeconds(Long.getLong("outage.seconds", 3));

  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void followingRecoversWhenTheBrokerComesBack() throws Exception {
    try (Broker own = new Broker()) {
      shop.on(own).define(ITEMS_AND_TOTALS).send("1 a 10", "2 b 20");
      Running run = shop.follow();

      shop.send("3 b 30");
      own.stop();
      Thread.sleep(OUTAGE.toMillis());
      own.start();
      shop.send("1 a 11");

      shop.awaitRows(run, "totals", "a 11", "b 50");
      run.stop().succeeded();
    }
    shop.assertRows("items", "1 a 11", "2 b 20", "3 b 30");
    shop.assertArchived(4);
  }

  @Test
  void followingRecoversWhenTheCatalogComesBack() throws Exception {
    shop.withFaultyCatalog().define(ITEMS_AND_TOTALS + MART).send("1 a 10", "2 b 20");
    Running run = shop.follow();
    shop.awaitRows(run, "mart.doubled", "a 20", "b 40");

    shop.send("3 b 30");
    FaultyCatalog.away(shop.folder());
    shop.send("1 a 11");
    awaitOutput(run, "Phase 1 stopped: Cannot reach the catalog");
    Thread.sleep(OUTAGE.toMillis());
    FaultyCatalog.back(shop.folder());

    shop.awaitRows(run, "mart.doubled", "a 22", "b 100");
    run.stop().succeeded();
    shop.assertRows("items", "1 a 11", "2 b 20", "3 b 30");
    shop.assertArchived(4);
  }

  @Test
  void martThatWasAwayCatchesUpAndDoesNotHoldUpPhaseOne() throws Exception {
    Path mart = Files.createDirectory(shop.folder().resolve("mart"));
    Path elsewhere = shop.folder().resolve("elsewhere");
    String url = "jdbc:sqlite:file:" + mart.resolve("mart.db");
    shop.define(
        ITEMS_AND_TOTALS + MART.replace("{type: iceberg}", "{type: jdbc, url: \"" + url + "\"}"));
    shop.send("1 a 10", "2 b 20");
    shop.run();
    assertThat(delivered(url)).containsExactly("a 20", "b 40");
    Running run = shop.follow();

    Files.move(mart, elsewhere);
    shop.sendTombstone(2);
    awaitOutput(run, "to mart (jdbc): ");
    shop.send("1 a 11", "3 c 30");
    shop.awaitRows(run, "totals", "a 11", "c 30");
    Thread.sleep(OUTAGE.toMillis());
    Files.move(elsewhere, mart);

    await(
        run,
        () -> "the mart to catch up from " + delivered(url),
        () -> delivered(url).equals(List.of("a 22", "c 60")));
  }

  @Test
  void fullDiskStopsTheRunWithTheCauseAndTheNextRunLosesNothing() throws Exception {
    Path disk = Files.createDirectories(shop.state().resolve("warehouse"));
    assumeTrue(
        succeeds("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk.toString()),
        "This user cannot mount a small disk");
    try {
      shop.define(ITEMS_AND_TOTALS).send("1 a 10", "2 b 20");
      shop.run();
      Path ballast = disk.resolve("ballast");
      assertThatThrownBy(() -> Files.write(ballast, new byte[4 << 20]))
          .isInstanceOf(IOException.class);
      shop.send("1 a 11", "3 b 30");

      assertThat(shop.failure("run")).contains("No space left on device");
      shop.assertRows("totals", "a 10", "b 20");

      Files.delete(ballast);
      shop.run();
      shop.assertRows("items", "1 a 11", "2 b 20", "3 b 30");
      shop.assertRows("totals", "a 11", "b 50");
      shop.assertArchived(4);
      shop.assertEverySnapshotIsReadable();
    } finally {
      assertThat(succeeds("umount", "--lazy", disk.toString())).as("Unmounting " + disk).isTrue();
    }
  }

  private static boolean succeeds(String... command) throws IOException, InterruptedException {
    return new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start()
            .waitFor()
        == 0;
  }

  private static List<String> delivered(String url) {
    List<String> rows = new ArrayList<>();
    try (Connection mart = DriverManager.getConnection(url);
        Statement statement = mart.createStatement();
        ResultSet row = statement.executeQuery("SELECT kind, twice FROM doubled ORDER BY kind")) {
      while (row.next()) {
        rows.add(row.getString(1) + " " + row.getLong(2));
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    return rows;
  }
}
