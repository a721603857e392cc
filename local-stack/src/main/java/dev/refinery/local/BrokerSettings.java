package dev.refinery.local;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;

/** The embedded broker's configuration: {@code broker.properties} and two free ports. */
record BrokerSettings(int clientPort, int controllerPort) {
  private static final String HOST = "127.0.0.1";

  /** Keeps the last client port when it is free. */
  static BrokerSettings withFreePorts(Path clientPortFile) throws IOException {
    PortFile remembered = new PortFile(clientPortFile);
    int clientPort = Ports.reserve(remembered.read());
    remembered.write(clientPort);
    return new BrokerSettings(clientPort, Ports.reserve(0));
  }

  String clientAddress() {
    return HOST + ":" + clientPort;
  }

  Properties properties(boolean forReading) throws IOException {
    Properties properties = new Properties();
    try (InputStream fixed = BrokerSettings.class.getResourceAsStream("broker.properties")) {
      properties.load(fixed);
    }
    String controller = HOST + ":" + controllerPort;
    String listeners = "PLAINTEXT://" + clientAddress() + ",CONTROLLER://" + controller;
    properties.setProperty("listeners", listeners);
    properties.setProperty("advertised.listeners", listeners);
    properties.setProperty("controller.quorum.voters", "1@" + controller);
    if (forReading) {
      // Otherwise a look at the topics could delete records that the next run has yet to read.
      properties.setProperty("log.cleaner.enable", "false");
      properties.setProperty(
          "log.initial.task.delay.ms", Long.toString(Duration.ofDays(365).toMillis()));
    }
    return properties;
  }
}
