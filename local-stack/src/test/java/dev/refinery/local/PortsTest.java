package dev.refinery.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PortsTest {
  @Test
  void aReservedPortGoesOnlyToAServerThatNamesIt() throws IOException {
    Set<Integer> reserved = new HashSet<>();
    for (int i = 0; i < 50; i++) {
      assertThat(reserved.add(Ports.reserve(0))).isTrue();
    }

    // Of Linux's 7,000 ports for this, about 14 would otherwise be among the reserved.
    for (int i = 0; i < 2000; i++) {
      assertThat(portOfServerAt(0)).isNotIn(reserved);
    }
    for (int port : reserved) {
      assertThat(Ports.reserve(port)).isEqualTo(port);
      assertThat(portOfServerAt(port)).isEqualTo(port);
    }
  }

  private static int portOfServerAt(int port) throws IOException {
    try (ServerSocket server = new ServerSocket(port, 0, InetAddress.getLoopbackAddress())) {
      return server.getLocalPort();
    }
  }
}
