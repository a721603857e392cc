package dev.refinery.bench.kafka;

import dev.refinery.bench.process.Child;
import dev.refinery.bench.process.Command;
import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.Uuid;

/** One Kafka broker in a JVM of its own, so that no contender pays for it. */
record Broker(String address, Child process) implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  /** Returns before the broker serves; clients wait for it by themselves. */
  static Broker start(Path folder) throws IOException, InterruptedException {
    Path file = Files.createDirectories(folder).resolve("broker.properties");
    String address;
    try (ServerSocket client = freePort();
        ServerSocket controller = freePort();
        Writer writer = Files.newBufferedWriter(file)) {
      address = HOST + ":" + client.getLocalPort();
      settings(folder, address, HOST + ":" + controller.getLocalPort()).store(writer, null);
    }
    String cluster = Uuid.randomUuid().toString();
    java(folder, "kafka.tools.StorageTool", "format", "-t", cluster, "-c", file.toString())
        .run(Duration.ofMinutes(2));
    return new Broker(address, java(folder, "kafka.Kafka", file.toString()).start());
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private static Properties settings(Path folder, String client, String controller) {
    String listeners = "PLAINTEXT://" + client + ",CONTROLLER://" + controller;
    Properties settings = new Properties();
    settings.setProperty("process.roles", "broker,controller");
    settings.setProperty("node.id", "1");
    settings.setProperty("listeners", listeners);
    settings.setProperty("advertised.listeners", listeners);
    settings.setProperty("controller.listener.names", "CONTROLLER");
    settings.setProperty("controller.quorum.voters", "1@" + controller);
    settings.setProperty("log.dirs", folder.resolve("data").toString());
    settings.setProperty("auto.create.topics.enable", "false");
    settings.setProperty("offsets.topic.num.partitions", "1");
    settings.setProperty("offsets.topic.replication.factor", "1");
    return settings;
  }

  private static Command java(Path folder, String... arguments) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path")));
    words.addAll(List.of(arguments));
    return Command.java(words, folder.resolve("broker.log"));
  }

  @Override
  public void close() {
    process.close();
  }
}
