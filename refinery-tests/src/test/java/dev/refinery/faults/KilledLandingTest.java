package dev.refinery.faults;

import static dev.refinery.faults.Scenario.TOTALS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.FaultyCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.apache.kafka.common.IsolationLevel;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class KilledLandingTest {
  private static final int ROWS = 60_000;
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void fileThatWasHalfLandedWhenTheProcessWasKilledLandsOnce() throws Exception {
    shop.withFaultyCatalog().define("sources: {items: {files: items.csv}}\n" + TOTALS);
    Files.writeString(
        shop.folder().resolve("items.csv"),
        IntStream.range(0, ROWS)
            .mapToObj(id -> id + ",a,1\n")
            .collect(joining("", "id,kind,n\n", "")));

    // The raw table is created for the file's copy, which comes between its records and their
    // commit.
    FaultyCatalog.hangBeforeCreating(shop.folder(), shop.qualified("raw.items"));
    Path output = shop.folder().resolve("killed.txt");
    Process process = spawnRun(output);
    try {
      Instant deadline = Instant.now().plus(PATIENCE);
      while (process.isAlive()
          && Instant.now().isBefore(deadline)
          && (FaultyCatalog.isArmed(shop.folder()) || end(IsolationLevel.READ_UNCOMMITTED) == 0)) {
        Thread.sleep(50);
      }
    } finally {
      process.destroyForcibly().waitFor();
    }
    assertThat(end(IsolationLevel.READ_UNCOMMITTED)).as(Files.readString(output)).isPositive();
    assertThat(end(IsolationLevel.READ_COMMITTED)).as("The end of what is committed").isZero();

    shop.run();

    shop.assertRows("totals", "a 60000");
    assertThat(shop.rows("raw.items", "_source_row")).hasSize(ROWS).doesNotHaveDuplicates();
  }

  private long end(IsolationLevel level) {
    return shop.broker().end(shop.topic(), 0, level);
  }

  private Process spawnRun(Path output) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + Path.of(System.getProperty("refinery.home"), "config", "jvm.options"),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            dev.refinery.cli.Main.class.getName(),
            "run",
            "--project=" + shop.folder(),
            Scenario.PROFILE)
        .redirectErrorStream(true)
        .redirectOutput(output.toFile())
        .start();
  }
}
