package dev.refinery.runs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The real process, fed by another Kafka client. */
@Tag("servers")
class FollowIT {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  @TempDir Path folder;

  @Test
  void takesRecordsAndFilesAsTheyComeAndStopsOnCtrlC() throws Exception {
    TestRefinery refinery = new TestRefinery(folder);
    refinery.write(
        "refinery.yaml",
        """
        name: shop
        commit_every: 500ms
        sources:
          orders: {key: [id]}
          visits: {files: visits/*.csv, columns: {page: string}}
        """);
    String launcher = Path.of(System.getProperty("refinery.home"), "refinery").toString();
    // A shell's background job, such as a CI run, passes on an ignored SIGINT unless that is
    // undone.
    Process process =
        new ProcessBuilder(
                "perl",
                "-e",
                "$SIG{INT} = 'DEFAULT'; exec @ARGV",
                launcher,
                "run",
                "--follow",
                "-p",
                folder.toString())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("output.txt").toFile())
            .start();
    try {
      String broker = await(process, "Kafka is at (127\\.0\\.0\\.1:\\d+)(?s).*Following").group(1);
      assertThat(output()).contains("The schema registry is at http://127.0.0.1:");
      Result second = refinery.call("run");
      assertThat(second.status()).isEqualTo(1);
      assertThat(second.err()).contains("run", String.valueOf(process.pid()));

      String records =
          "1|{\"id\": 1, \"item\": \"lamp\"}\n"
              + "2|{\"id\": 2, \"item\": \"wick\"}\n"
              + "3|{\"id\": 3,\n"
              + "2|\n";
      assertThat(run(records, "kcat", "-P", "-b", broker, "-t", "shop.raw.orders", "-K", "|", "-Z"))
          .isZero();
      await(process, "Planning again(?s).*Following");
      refinery.write("visits/1.csv", "page\nhome\n");
      await(process, "Landed visits(?s).*Commit \\d+: 1 new record");

      String sql =
          "SELECT item AS seen FROM orders UNION ALL SELECT page FROM visits UNION ALL SELECT rule"
              + " || ' at ' || CAST(_kafka_offset AS STRING) FROM shop_audit.rejects";
      assertThat(refinery.call("query", "--format", "csv", sql).succeeded().out().lines())
          .containsExactlyInAnyOrder("seen", "lamp", "home", "malformed at 2");

      List<ProcessHandle> children = process.descendants().toList();
      if (OS.LINUX.isCurrentOs()) {
        // Java would pass over an archive that does not fit without a word.
        assertThat(children)
            .as("The broker, with its class archive")
            .anySatisfy(
                child ->
                    assertThat(Path.of("/proc/" + child.pid() + "/maps"))
                        .content()
                        .contains("classes.jsa.broker"));
      }
      run("", "sh", "-c", "kill -INT " + process.pid());
      assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      assertThat(process.exitValue()).as(output()).isZero();
      assertThat(output()).doesNotContain("visits has no records yet");
      assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  private Matcher await(Process process, String pattern) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      Matcher match = Pattern.compile(pattern).matcher(output());
      if (match.find()) {
        return match;
      }
      assertThat(process.isAlive() && Instant.now().isBefore(deadline))
          .as("%s in:%n%s", pattern, output())
          .isTrue();
      Thread.sleep(100);
    }
  }

  private String output() throws IOException {
    return Files.readString(folder.resolve("output.txt"));
  }

  private static int run(String input, String... command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    return process.waitFor();
  }
}
