package dev.refinery.servers;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A PostgreSQL cluster from programs on this machine. */
final class LocalPostgres implements Server {
  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");

  private final Path programs;
  private final Path folder;
  private final int port;
  private boolean running;

  LocalPostgres(Path programs, int port, List<String> initdb) throws IOException {
    this.programs = programs;
    this.port = port;
    folder = Files.createTempDirectory("refinery-postgres");
    Files.writeString(folder.resolve("password"), PostgresServer.PASSWORD);
    if (isRoot()) {
      run(List.of("chown", "-R", "nobody", folder.toString()));
    }
    program("initdb", initdb.toArray(String[]::new));
  }

  @Override
  public void start(List<String> options) throws IOException {
    program(
        "pg_ctl",
        "start",
        "--wait",
        "--log=server.log",
        "--options=-h 127.0.0.1 -k '' -p " + port + " " + String.join(" ", options));
    running = true;
  }

  @Override
  public void stop() throws IOException {
    running = false;
    program("pg_ctl", "stop", "--mode=immediate");
  }

  @Override
  public void close() throws IOException {
    if (running) {
      stop();
    }
    new Folder(folder).close();
  }

  /** PostgreSQL refuses to run as root. */
  private void program(String name, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (isRoot()) {
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    command.addAll(List.of(programs.resolve(name).toString(), "--pgdata=data"));
    command.addAll(List.of(arguments));
    run(command);
  }

  private void run(List<String> command) throws IOException {
    Path output = folder.resolve("output.txt");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command + " failed in " + folder + ":\n" + Files.readString(output));
    }
  }

  private static boolean isRoot() {
    return "root".equals(System.getProperty("user.name"));
  }

  /** The folder of the programs on the path, or of Debian's. */
  static Path programs() {
    Stream<Path> debian =
        Stream.ofNullable(DEBIAN.toFile().listFiles())
            .flatMap(Arrays::stream)
            .sorted(Comparator.reverseOrder())
            .map(version -> version.toPath().resolve("bin"));
    Stream<Path> path =
        Pattern.compile(File.pathSeparator).splitAsStream(System.getenv("PATH")).map(Path::of);
    return Stream.concat(path, debian)
        .filter(folder -> Files.isExecutable(folder.resolve("initdb")))
        .findFirst()
        .orElseThrow(
            () -> new IllegalStateException("Install PostgreSQL, or put its initdb on the path."));
  }
}
