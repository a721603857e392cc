package dev.refinery.chaos;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.refinery.property.Workload;
import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.FileTree;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * One command in a JVM of its own, as the launcher starts it. {@code -Drefinery.jars=} names
 * another folder with {@code refinery-cli.jar} and {@code lib}, and {@code -Dchaos.jvm=} adds JVM
 * options.
 */
final class RefineryProcess implements AutoCloseable {
  private static final Path HOME = Path.of(System.getProperty("refinery.home", ""));
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Duration POLL = Duration.ofMillis(50);

  private final Process process;
  private final Path output;

  private RefineryProcess(Process process, Path output) {
    this.process = process;
    this.output = output;
  }

  /** Each call's output goes to a numbered file in the project's folder {@code output}. */
  static RefineryProcess start(Path project, String... words) throws IOException {
    Path folder = Files.createDirectories(project.resolve("output"));
    Path output = folder.resolve("%03d.txt".formatted(FileTree.of(folder).size() + 1));
    List<String> command = java();
    command.addAll(List.of(words));
    command.addAll(List.of("-p", project.toString(), "--profile", Workload.PROFILE));
    return new RefineryProcess(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start(),
        output);
  }

  /** Runs a command to its end, and requires status 0. */
  static void call(Path project, String... words) throws IOException {
    try (RefineryProcess command = start(project, words)) {
      command.awaitExit(0);
    }
  }

  static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  private static List<String> java() {
    Path jars =
        Path.of(
            System.getProperty("refinery.jars", HOME.resolve("refinery-cli/target").toString()));
    Path testClasses =
        Path.of(
            URI.create(
                FaultyCatalog.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toString()));
    List<String> command = new ArrayList<>();
    command.add(jdkTool("java"));
    command.add("@" + HOME.resolve("config/jvm.options"));
    command.add("@" + HOME.resolve("config/launcher.options"));
    // The quick compiler alone gets a code cache that is too small for Flink.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m"));
    // The launcher's archive of classes, if it has run. Java ignores one that does not fit.
    Path classes = jars.resolve("classes.jsa");
    if (classes.toFile().length() > 0) {
      command.add("-XX:SharedArchiveFile=" + classes);
    }
    Splitter.on(' ')
        .omitEmptyStrings()
        .split(System.getProperty("chaos.jvm", ""))
        .forEach(command::add);
    command.add("-Drefinery.home=" + HOME);
    command.add("-cp");
    command.add(
        String.join(
            File.pathSeparator,
            jars.resolve("refinery-cli.jar").toString(),
            jars.resolve("lib/*").toString(),
            testClasses.toString()));
    command.add("dev.refinery.cli.Main");
    return command;
  }

  long pid() {
    return process.pid();
  }

  String output() {
    try {
      return new String(Files.readAllBytes(output), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void awaitFollowing() {
    await("the job to catch up", () -> output().contains("Following new files and records"));
  }

  /** Fails with the output if the process ends first, or if it takes minutes. */
  void await(String what, BooleanSupplier condition) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      boolean ended = !process.isAlive();
      if (condition.getAsBoolean()) {
        return;
      }
      if (ended) {
        throw unexpectedExit();
      }
      if (Instant.now().isAfter(deadline)) {
        throw new AssertionError("Waited %s for %s:%n%s".formatted(PATIENCE, what, output()));
      }
      sleepUninterruptibly(POLL);
    }
  }

  void awaitExit(int status) {
    await("the process to end", () -> !process.isAlive());
    if (process.exitValue() != status) {
      throw unexpectedExit();
    }
  }

  /** Sends SIGTERM, and requires a clean end. */
  void stop() {
    requireRunningAlone();
    process.destroy();
    awaitExit(0);
  }

  /** Sends SIGKILL. */
  void kill() {
    requireRunningAlone();
    close();
  }

  /**
   * With a profile's broker the process keeps no child, so it can leave none behind. Libraries
   * start one for a moment as they load.
   */
  private void requireRunningAlone() {
    await("the process to have no child", () -> process.descendants().findAny().isEmpty());
    if (!process.isAlive()) {
      throw unexpectedExit();
    }
  }

  private AssertionError unexpectedExit() {
    return new AssertionError(
        "The process ended with status %d:%n%s".formatted(process.exitValue(), output()));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
