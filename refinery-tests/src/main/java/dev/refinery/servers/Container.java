package dev.refinery.servers;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.testcontainers.containers.GenericContainer;

/** A server in a container that outlives it, so that it can be started again on its data. */
final class Container implements Server {
  private final GenericContainer<?> container;
  private final String start;
  private final String stop;

  /** {@code start} is a shell's script, whose arguments are the options. */
  Container(String image, int innerPort, int port, String start, String stop) {
    this.start = start;
    this.stop = stop;
    container = new GenericContainer<>(image);
    // Only an init process reaps a server that has ended.
    container.withCreateContainerCmdModifier(
        create -> {
          create.withEntrypoint("sleep").withCmd("infinity");
          create.withExposedPorts(ExposedPort.tcp(innerPort));
          create
              .getHostConfig()
              .withInit(true)
              .withPortBindings(PortBinding.parse("127.0.0.1:" + port + ":" + innerPort));
        });
    container.start();
  }

  /** Asks no socket, so a machine without an engine pays nothing. */
  static boolean isPossible() {
    return !System.getenv().getOrDefault("DOCKER_HOST", "").isEmpty()
        || Files.exists(Path.of("/var/run/docker.sock"));
  }

  @Override
  public void start(List<String> options) throws IOException {
    run(start, options);
  }

  @Override
  public void stop() throws IOException {
    run(stop, List.of());
  }

  void run(String script, List<String> arguments) throws IOException {
    String[] command =
        Stream.concat(Stream.of("sh", "-ec", script, "sh"), arguments.stream())
            .toArray(String[]::new);
    try {
      var result = container.execInContainer(command);
      if (result.getExitCode() != 0) {
        throw new IOException(script + " failed:\n" + result.getStdout() + result.getStderr());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    container.stop();
  }
}
