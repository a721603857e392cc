package dev.refinery.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Redis from the {@code redis-server} on the path. */
final class LocalRedis implements Server {
  private final int port;
  private @Nullable Process process;

  LocalRedis(int port) {
    this.port = port;
  }

  @Override
  public void start(List<String> options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of("redis-server", "--bind", "127.0.0.1", "--port", Integer.toString(port)));
    command.addAll(options);
    process = new ProcessBuilder(command).redirectErrorStream(true).start();
    // With nothing to save, it says too little from then on to fill the pipe.
    BufferedReader output = process.inputReader(UTF_8);
    StringBuilder said = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.contains("Ready to accept connections")) {
        return;
      }
      said.append('\n').append(line);
    }
    throw new IOException("redis-server did not start:" + said);
  }

  @Override
  public void stop() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  @Override
  public void close() {
    stop();
  }
}
