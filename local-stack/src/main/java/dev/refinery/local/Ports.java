package dev.refinery.local;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Chooses loopback ports for a server that binds them some seconds later. */
public final class Ports {
  private Ports() {}

  /**
   * Returns the preferred port, or another if that is taken or 0. A connection is left in TIME_WAIT
   * on it, so for a minute the system gives it to no program that asks for any port.
   */
  public static int reserve(int preferred) throws IOException {
    try (ServerSocket server = bind(preferred);
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
      // The side that closes first is the one that waits.
      server.accept().close();
      return client.getPort();
    }
  }

  private static ServerSocket bind(int preferred) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try {
      return new ServerSocket(preferred, 0, loopback);
    } catch (BindException taken) {
      return new ServerSocket(0, 0, loopback);
    }
  }
}
