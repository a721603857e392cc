package dev.refinery.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Runs commands as a user would type them. */
public final class Shell {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final long POLL_MILLIS = 100;

  private Shell() {}

  /**
   * Returns the standard output of a command that succeeds and leaves no process behind. Both of
   * its streams are kept in files in the folder.
   */
  public static String run(Path folder, String command) throws IOException, InterruptedException {
    Path out = folder.resolve("stdout");
    Path err = folder.resolve("stderr");
    Process shell =
        new ProcessBuilder("bash", "-e", "-c", command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    // An orphan is no longer a descendant, so they are collected while the command runs.
    Set<ProcessHandle> started = new HashSet<>(Set.of(shell.toHandle()));
    try {
      Instant deadline = Instant.now().plus(PATIENCE);
      while (!shell.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        shell.descendants().forEach(started::add);
        if (Instant.now().isAfter(deadline)) {
          throw new AssertionError("Still waiting for " + command + "\n" + Files.readString(err));
        }
      }
      if (shell.exitValue() != 0) {
        throw new AssertionError(
            "Status %s from %s%n%s%s"
                .formatted(
                    shell.exitValue(), command, Files.readString(out), Files.readString(err)));
      }
      if (started.stream().anyMatch(ProcessHandle::isAlive)) {
        throw new AssertionError("A process has outlived " + command);
      }
      return Files.readString(out);
    } finally {
      started.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
