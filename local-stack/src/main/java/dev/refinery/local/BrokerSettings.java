package dev.refinery.local;

import java.io.IOException;
import java.io.InputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Properties;

/** The embedded broker's configuration: {@code broker.properties} and two free ports. */
record BrokerSettings(int clientPort, int controllerPort) {
  private static final String HOST = "127.0.0.1";

  /** Keeps the last client port when it is free. */
  static BrokerSettings withFreePorts(Path clientPortFile) throws IOException {
    PortFile remembered = new PortFile(clientPortFile);
    try (ServerSocket client = bind(remembered.read());
        ServerSocket controller = bind(0)) {
      remembered.write(client.getLocalPort());
      return new BrokerSettings(client.getLocalPort(), controller.getLocalPort());
    }
  }

  private static ServerSocket bind(int preferredPort) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try {
      return new ServerSocket(preferredPort, 1, loopback);
    } catch (BindException e) {
      return new ServerSocket(0, 1, loopback);
    }
  }

  String clientAddress() {
    return HOST + ":" + clientPort;
  }

  Properties properties() throws IOException {
    Properties properties = new Properties();
    try (InputStream fixed = BrokerSettings.class.getResourceAsStream("broker.properties")) {
      properties.load(fixed);
    }
    String controller = HOST + ":" + controllerPort;
    String listeners = "PLAINTEXT://" + clientAddress() + ",CONTROLLER://" + controller;
    properties.setProperty("listeners", listeners);
    properties.setProperty("advertised.listeners", listeners);
    properties.setProperty("controller.quorum.voters", "1@" + controller);
    return properties;
  }
}
