package dev.refinery.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.EligibleLeaderReplicasVersion;
import org.apache.kafka.server.common.MetadataVersion;
import org.slf4j.LoggerFactory;

/**
 * The child JVM of {@link EmbeddedKafka}. Its working directory is the data folder, and its paths
 * are relative, because Kafka would split a folder's name at a comma.
 */
final class BrokerMain {
  private static final Duration PREDECESSOR_WAIT_MAX =
      Duration.ofSeconds(2L * EmbeddedKafka.STOP_SECONDS_MAX);

  private static volatile boolean serving;

  private BrokerMain() {}

  public static void main(String[] arguments) {
    try (FileChannel lock = FileChannel.open(Path.of("broker.lock"), CREATE, WRITE)) {
      CompletableFuture<Void> inputClosed = CompletableFuture.runAsync(BrokerMain::drainInput);
      awaitPredecessor(lock);
      BrokerSettings settings = BrokerSettings.withFreePorts(Path.of("port"));
      KafkaConfig config =
          KafkaConfig.fromProps(
              settings.properties(List.of(arguments).contains(EmbeddedKafka.FOR_READING)), false);
      format(config);
      KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
      server.startup();
      serving = true;
      System.out.println(EmbeddedKafka.READY + settings.clientAddress());
      inputClosed.join();
      CompletableFuture.delayedExecutor(EmbeddedKafka.STOP_SECONDS_MAX, TimeUnit.SECONDS)
          .execute(() -> Runtime.getRuntime().halt(1));
      server.shutdown();
      // Inside the block, so that the lock lasts as long as the process.
      System.exit(0);
    } catch (Throwable e) {
      LoggerFactory.getLogger(BrokerMain.class).error("The broker failed", e);
      Runtime.getRuntime().halt(1);
    }
  }

  /** Returns when the parent has closed the pipe or died. */
  private static void drainInput() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      LoggerFactory.getLogger(BrokerMain.class).warn("Lost the parent process", e);
    }
    if (!serving) {
      Runtime.getRuntime().halt(0);
    }
  }

  /** The broker of a killed run may still be stopping. */
  private static void awaitPredecessor(FileChannel lock) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PREDECESSOR_WAIT_MAX);
    while (lock.tryLock() == null) {
      if (Instant.now().isAfter(deadline)) {
        throw new IOException("Another broker is using " + Path.of("").toAbsolutePath());
      }
      Thread.sleep(20);
    }
  }

  private static void format(KafkaConfig config) throws Exception {
    String folder = config.metadataLogDir();
    if (Files.exists(Path.of(folder, "meta.properties"))) {
      return;
    }
    new Formatter()
        .setPrintStream(System.err)
        .setNodeId(config.nodeId())
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName("CONTROLLER")
        .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
        // The only replica is always the one to lead, after a crash too.
        .setFeatureLevel(EligibleLeaderReplicasVersion.FEATURE_NAME, (short) 0)
        .addDirectory(folder)
        .setMetadataLogDirectory(folder)
        .run();
  }
}
