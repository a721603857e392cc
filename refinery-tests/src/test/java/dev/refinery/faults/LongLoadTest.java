package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import dev.refinery.testing.TestRefinery.Running;
import java.io.File;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A load that is stopped half way goes on from there. */
@Tag("faults")
class LongLoadTest {
  private static final int FILES = 5;
  private static final int ROWS_IN_FILE = 8;

  /** It costs some 100 ms for each row, so that a file outlasts a slice of the load. */
  private static final String SLOW = "CHAR_LENGTH(SHA512(REPEAT(kind, 6000000))) > 0";

  private static final String PROJECT =
      "sources: {items: {key: [id], partition_by: [kind], expect: {any: \"%s\"}}}\n"
          + Scenario.TOTALS
          + "  copied: {key: [id], sql: \"SELECT id, n FROM items WHERE %s\"}\n";

  @RegisterExtension
  final Scenario shop = new Scenario().flink("execution.checkpointing.interval", "20 ms");

  @Test
  void aSeedingAndAReplayGoOnFromTheirLastCheckpoint() throws Exception {
    shop.define(PROJECT.formatted("n >= 0", "n >= 0"));
    sendFile(0);
    Running run = shop.follow();
    for (int file = 1; file < FILES; file++) {
      sendFile(file);
      int rows = (file + 1) * ROWS_IN_FILE;
      Scenario.await(
          run, () -> "a commit", () -> shop.rows("raw.items", "_kafka_offset").size() == rows);
    }
    run.stop().succeeded();

    // One's row is seeded before the stop, and the other's after it.
    shop.sendTombstone(0);
    shop.sendTombstone(FILES * ROWS_IN_FILE - 1);
    assertGoesOnAfterAStop(PROJECT.formatted("n >= 0", SLOW));
    assertGoesOnAfterAStop(PROJECT.formatted(SLOW, "n >= 0"));
  }

  private void sendFile(int file) {
    shop.send(
        IntStream.range(file * ROWS_IN_FILE, (file + 1) * ROWS_IN_FILE)
            .mapToObj(id -> "%d k%d %d".formatted(id, file, id))
            .toArray(String[]::new));
  }

  private void assertGoesOnAfterAStop(String project) throws Exception {
    int commits = shop.commits("audit.commits").size();
    long written = written();
    List<File> before = checkpoints();
    shop.write(project);
    Running run = shop.start();
    Scenario.await(run, () -> "a checkpoint", () -> !before.containsAll(checkpoints()));
    run.stop();
    assertThat(shop.commits("audit.commits"))
        .as("Nothing is committed before it is whole")
        .hasSize(commits);

    assertThat(shop.run().err()).contains("goes on building from where its last run had got");
    assertThat(shop.rows("copied"))
        .hasSize(FILES * ROWS_IN_FILE - 2)
        .isEqualTo(shop.rows("items", "id", "n"));
    assertThat(shop.rows("totals")).hasSize(FILES).contains("k4 245");
    assertThat(written()).as("It still writes only what differs").isEqualTo(written);
  }

  private long written() {
    return Streams.stream(shop.table("copied").snapshots())
        .filter(snapshot -> !snapshot.operation().equals(DataOperations.REPLACE))
        .mapToLong(
            snapshot -> Long.parseLong(snapshot.summary().getOrDefault("added-records", "0")))
        .sum();
  }

  private List<File> checkpoints() {
    return Stream.ofNullable(
            shop.checkpoints().resolve(shop.name()).resolve("main").toFile().listFiles())
        .flatMap(Stream::of)
        .flatMap(line -> Stream.ofNullable(line.listFiles()).flatMap(Stream::of))
        .filter(folder -> new File(folder, "_metadata").exists())
        .toList();
  }
}
