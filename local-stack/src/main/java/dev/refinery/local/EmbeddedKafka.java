package dev.refinery.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.RefineryException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A single Kafka broker on loopback, in a child JVM. The child runs for as long as its standard
 * input is open, so it ends with this process however that ends.
 */
public final class EmbeddedKafka implements AutoCloseable {
  static final String READY = "Serving at ";
  static final String FOR_READING = "--for-reading";
  static final int STOP_SECONDS_MAX = 20;

  private static final String LOG_FOLDER = "log";

  /** Named as text: the class cannot load without the broker's jars. */
  private static final String MAIN_CLASS = "dev.refinery.local.BrokerMain";

  /** Ctrl-C goes to the whole process group, and the parent needs the broker for a last commit. */
  private static final String IGNORING_SIGNALS = "trap '' INT HUP TERM; exec \"$@\"";

  /** Options meant for the parent, such as a JMX or debugger port. */
  private static final List<String> JVM_OPTION_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  private final Process process;
  private final Path logFile;
  private @Nullable String address;

  private EmbeddedKafka(Process process, Path logFile) {
    this.process = process;
    this.logFile = logFile;
  }

  /** Spawns the broker and returns at once. The log is appended to. */
  public static EmbeddedKafka start(Path dataFolder, Path logFile) {
    return spawn(dataFolder, logFile, List.of());
  }

  /** The same, but the broker neither compacts topics nor deletes their expired records. */
  static EmbeddedKafka startForReading(Path dataFolder, Path logFile) {
    return spawn(dataFolder, logFile, List.of(FOR_READING));
  }

  private static EmbeddedKafka spawn(Path dataFolder, Path logFile, List<String> arguments) {
    Path log = logFile.toAbsolutePath();
    try {
      Files.createDirectories(log.resolve("..").normalize());
      ProcessBuilder child =
          new ProcessBuilder(Stream.concat(command().stream(), arguments.stream()).toList())
              .directory(Files.createDirectories(dataFolder).toFile())
              .redirectError(Redirect.appendTo(log.toFile()));
      child.environment().keySet().removeAll(JVM_OPTION_VARIABLES);
      return new EmbeddedKafka(child.start(), log);
    } catch (IOException | URISyntaxException e) {
      throw RefineryException.failed("Cannot start the embedded Kafka broker: " + e, e);
    }
  }

  /** Whether a broker has ever kept anything in this folder. */
  public static boolean hasData(Path dataFolder) {
    return Files.isDirectory(dataFolder.resolve(LOG_FOLDER));
  }

  /** The size and time of each of these topics' segments, which any write or deletion changes. */
  public static List<String> segments(Path dataFolder, Set<String> topics) throws IOException {
    Path log = dataFolder.resolve(LOG_FOLDER);
    List<String> segments = new ArrayList<>();
    try (Stream<Path> files = Files.walk(log, 2)) {
      for (Path file : files.sorted().toList()) {
        String name = log.relativize(file).toString();
        if (topics.contains(name.replaceFirst("-\\d+/\\d+\\.log$", "")) && name.contains("/")) {
          segments.add(name + " " + Files.size(file) + " " + Files.getLastModifiedTime(file));
        }
      }
    } catch (UncheckedIOException e) {
      throw new IOException(e);
    }
    return segments;
  }

  private static List<String> command() throws URISyntaxException {
    // A launcher names the folder. Tests run in a checkout, without one.
    String built = System.getProperty("refinery.home", ".") + "/local-stack/target/broker-lib";
    Path jars = Path.of(System.getProperty("refinery.broker.lib", built)).toAbsolutePath();
    if (!Files.isDirectory(jars)) {
      throw RefineryException.failed(
          "The embedded Kafka broker's jars are not in "
              + jars
              + ". Start with a checkout's ./refinery, or an archive's bin/refinery.");
    }
    Path ownCode =
        Path.of(EmbeddedKafka.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    return List.of(
        "/bin/sh",
        "-c",
        IGNORING_SIGNALS,
        "refinery-kafka",
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xms256m",
        "-Xmx1g",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        // A launcher has it write or use an archive of its classes.
        System.getProperty("refinery.broker.sharing", "-Xshare:auto"),
        // Java's warnings go to standard output, which nobody reads once the broker serves.
        "-Xlog:disable",
        "-XX:+ExitOnOutOfMemoryError",
        "-Djava.net.preferIPv4Stack=true",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        "-Dorg.slf4j.simpleLogger.showDateTime=true",
        "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss.SSS",
        "-cp",
        jars.resolve("*") + File.pathSeparator + ownCode,
        MAIN_CLASS);
  }

  /** The address for clients. Blocks until the broker serves. */
  public synchronized String bootstrapServers() {
    if (address == null) {
      address = awaitAddress();
    }
    if (!process.isAlive()) {
      throw stopped();
    }
    return address;
  }

  private String awaitAddress() {
    try {
      return process
          .inputReader(UTF_8)
          .lines()
          .filter(line -> line.startsWith(READY))
          .map(line -> line.substring(READY.length()))
          .findFirst()
          .orElseThrow(this::stopped);
    } catch (UncheckedIOException e) {
      throw stopped();
    }
  }

  private RefineryException stopped() {
    return RefineryException.failed(
        "The embedded Kafka broker has stopped. The cause is at the end of " + logFile + ".");
  }

  ProcessHandle process() {
    return process.toHandle();
  }

  /** Stops the broker and waits, even if interrupted, until its process is gone. */
  @Override
  public void close() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      process.destroyForcibly();
    }
    process.onExit().completeOnTimeout(process, STOP_SECONDS_MAX, TimeUnit.SECONDS).join();
    process.destroyForcibly().onExit().join();
  }
}
