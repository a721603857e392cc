package dev.refinery.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A server's process. Its data and its port outlast a stop. */
interface Server extends AutoCloseable {
  /** Put before a command, which then ends with this process however that ends. */
  List<String> ENDING_WITH_ITS_INPUT =
      List.of("sh", "-c", "exec 3<&0; (read -r _ <&3; kill -9 $$) & exec \"$@\"", "sh");

  /** Returns once it serves. */
  void start(List<String> options) throws IOException;

  /** Stops it as a crash would. */
  void stop() throws IOException;

  /** Stops it, and deletes its data. */
  @Override
  void close() throws IOException;

  static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  static List<Integer> freePorts(int count) throws IOException {
    Set<Integer> ports = new LinkedHashSet<>();
    while (ports.size() < count) {
      ports.add(freePort());
    }
    return List.copyOf(ports);
  }
}
