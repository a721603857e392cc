package dev.refinery.servers;

import dev.refinery.local.Ports;
import java.io.IOException;
import java.util.List;

/** A new Redis that asks for a password, and keeps nothing on disk. */
public final class RedisServer implements AutoCloseable {
  public static final String PASSWORD = "open-barley";

  private final int port = Ports.reserve(0);
  private final Server server;

  public RedisServer() throws IOException {
    server =
        Container.isPossible()
            ? new Container(
                "redis:7",
                6379,
                port,
                "redis-server \"$@\" --daemonize yes; timeout 60 sh -c 'until redis-cli ping; do"
                    + " sleep 0.1; done'",
                "kill -9 $(cat /var/run/redis.pid)")
            : new LocalRedis(port);
    server.start(List.of("--requirepass", PASSWORD, "--save", ""));
  }

  public int port() {
    return port;
  }

  /** Has the password in it. */
  public String url() {
    return "redis://:" + PASSWORD + "@127.0.0.1:" + port;
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
