package dev.refinery.servers;

import dev.refinery.local.Ports;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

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

  static List<Integer> freePorts(int count) throws IOException {
    List<Integer> ports = new ArrayList<>();
    while (ports.size() < count) {
      ports.add(Ports.reserve(0));
    }
    return ports;
  }
}
