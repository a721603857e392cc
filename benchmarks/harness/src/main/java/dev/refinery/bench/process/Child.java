package dev.refinery.bench.process;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A running command whose output goes to a log. Closing it kills its process tree. */
public final class Child implements AutoCloseable {
  private static final int LOG_LINES_SHOWN = 30;
  private static final int KILL_SECONDS_MAX = 5;

  private static boolean shuttingDown;

  private final Process process;
  private final Path log;

  Child(ProcessBuilder builder, Path log) throws IOException {
    Files.createDirectories(log.getParent());
    this.log = log;
    this.process =
        start(builder.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile())));
  }

  /** Kills whatever this JVM has started, and lets it start no more. */
  public static synchronized void killAll() {
    shuttingDown = true;
    kill(ProcessHandle.current().descendants().toList());
  }

  private static synchronized Process start(ProcessBuilder builder) throws IOException {
    if (shuttingDown) {
      throw new IOException("The benchmark was stopped.");
    }
    return builder.start();
  }

  /** The CPU that the process itself has used so far. */
  public double cpuSeconds() {
    return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  /** The part of that which went into compiling Java. Only Linux tells; elsewhere it is 0. */
  public double compilerSeconds() throws IOException {
    File[] threads = Path.of("/proc", Long.toString(process.pid()), "task").toFile().listFiles();
    double seconds = 0;
    for (File thread : threads == null ? new File[0] : threads) {
      try {
        if (Files.readString(thread.toPath().resolve("comm")).contains("CompilerThre")) {
          String times = Files.readString(thread.toPath().resolve("schedstat"));
          seconds += Long.parseLong(times.substring(0, times.indexOf(' '))) / 1e9;
        }
      } catch (IOException e) {
        // Threads come and go.
        if (thread.exists()) {
          throw e;
        }
      }
    }
    return seconds;
  }

  /** Only Linux tells. */
  public int threads() throws IOException {
    try (Stream<Path> threads =
        Files.list(Path.of("/proc", Long.toString(process.pid()), "task"))) {
      return (int) threads.count();
    }
  }

  public void requireAlive() throws IOException {
    if (!process.isAlive()) {
      throw failure("exited with " + process.exitValue());
    }
  }

  /** Asks the process to stop, and waits for it. */
  public void stop(Duration timeout) throws IOException, InterruptedException {
    requireAlive();
    process.destroy();
    awaitExit(timeout);
  }

  void awaitSuccess(Duration timeout) throws IOException, InterruptedException {
    awaitExit(timeout);
    if (process.exitValue() != 0) {
      throw failure("exited with " + process.exitValue());
    }
  }

  private void awaitExit(Duration timeout) throws IOException, InterruptedException {
    if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
      throw failure("was still running after " + timeout.toSeconds() + " s");
    }
  }

  private IOException failure(String what) throws IOException {
    // Without the frames of stack traces, which would crowd out their messages.
    List<String> lines =
        Files.readAllLines(log).stream().filter(line -> !line.matches("\t+at .*")).toList();
    List<String> tail = lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size());
    return new IOException(
        "The process %s. The end of %s:\n%s".formatted(what, log, String.join("\n", tail)));
  }

  @Override
  public void close() {
    kill(process.descendants().toList());
    process.destroyForcibly().onExit().join();
  }

  private static void kill(List<ProcessHandle> processes) {
    processes.forEach(ProcessHandle::destroyForcibly);
    for (ProcessHandle killed : processes) {
      killed.onExit().completeOnTimeout(killed, KILL_SECONDS_MAX, TimeUnit.SECONDS).join();
    }
  }
}
