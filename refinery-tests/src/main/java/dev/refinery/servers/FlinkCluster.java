package dev.refinery.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The processes of a real Flink cluster, started by the scripts of the distribution that {@code
 * REFINERY_TEST_FLINK} names. They listen on loopback only.
 */
public final class FlinkCluster implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  private final Path home =
      Path.of(
          Objects.requireNonNull(
              System.getenv("REFINERY_TEST_FLINK"),
              "REFINERY_TEST_FLINK must name Flink's folder"));
  private final Folder folder = new Folder("refinery-flink");
  private final HttpClient http = HttpClient.newHttpClient();
  private final List<Process> processes = new ArrayList<>();
  private final List<Integer> ports = Server.freePorts(3);
  private final Map<String, String> environment;
  private final Map<String, String> settings = new TreeMap<>();

  /** A cluster with these settings, but for its addresses and its memory. */
  public FlinkCluster(Map<String, String> settings, Map<String, String> environment)
      throws IOException {
    this.environment = environment;
    this.settings.putAll(settings);
    for (String key :
        List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")) {
      this.settings.put(key, LOOPBACK);
    }
    this.settings.put("rest.port", String.valueOf(restPort()));
    this.settings.put("jobmanager.rpc.port", String.valueOf(ports.get(1)));
    this.settings.put("jobmanager.memory.process.size", "2g");
    this.settings.put("taskmanager.memory.process.size", "4g");
    this.settings.put("io.tmp.dirs", folder.path().toString());
    this.settings.put("web.tmpdir", folder.path().toString());
    this.settings.put("user.artifacts.base-dir", folder.resolve("artifacts").toString());
    this.settings.put("env.pid.dir", folder.path().toString());
    Files.createDirectory(folder.resolve("lib"));
    try (Stream<Path> jars = Files.list(home.resolve("lib"))) {
      for (Path jar : jars.toList()) {
        install(jar);
      }
    }
    // No other plugin: the Prometheus reporter would listen on every interface.
    Files.createSymbolicLink(
        Files.createDirectory(folder.resolve("plugins")).resolve("s3"), home.resolve("plugins/s3"));
  }

  /** Adds a jar to the lib folder of the processes that are started from now on. */
  public void install(Path jar) throws IOException {
    Files.createSymbolicLink(folder.resolve("lib").resolve(jar.getFileName()), jar);
  }

  public int restPort() {
    return ports.get(0);
  }

  /** Starts the ZooKeeper that is part of Flink, and keeps leaders there from now on. */
  public void useZooKeeper() throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("zoo.cfg"),
            """
            tickTime=1000
            maxSessionTimeout=600000
            clientPortAddress=%s
            clientPort=%d
            dataDir=%s
            admin.enableServer=false
            """
                .formatted(LOOPBACK, ports.get(2), folder.resolve("zookeeper")));
    start("flink-console.sh", "zookeeper", "--zkConfigFile", config.toString(), "--peerId", "1");
    settings.put("zookeeper.sasl.disable", "true");
    settings.put("high-availability.type", "zookeeper");
    settings.put("high-availability.zookeeper.quorum", LOOPBACK + ":" + ports.get(2));
  }

  /** For the processes that are started from now on. */
  public void set(String key, String value) {
    settings.put(key, value);
  }

  public Process startJobManager() throws IOException {
    return start("jobmanager.sh", "start-foreground");
  }

  public Process startApplication(Path jar, String entryClass, List<String> arguments)
      throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of("start-foreground", "--jars", jar.toString(), "--job-classname", entryClass));
    words.addAll(arguments);
    return start("standalone-job.sh", words.toArray(String[]::new));
  }

  public Process startTaskManager() throws IOException {
    return start("taskmanager.sh", "start-foreground");
  }

  private Process start(String script, String... arguments) throws IOException {
    Path own = Files.createDirectory(folder.resolve(processes.size() + "-" + script));
    Files.copy(
        home.resolve("conf/log4j-console.properties"), own.resolve("log4j-console.properties"));
    Map<String, String> all = new TreeMap<>(settings);
    all.put("env.java.opts.all", javaOptions());
    Files.write(
        own.resolve("config.yaml"),
        all.entrySet().stream()
            .map(entry -> entry.getKey() + ": '" + entry.getValue().replace("'", "''") + "'")
            .toList());
    List<String> command =
        new ArrayList<>(
            List.of(
                "sh",
                "-c",
                // It ends when its input does, and so with this process however that ends.
                "exec 3<&0; (read -r _ <&3; kill -9 $$) & exec bash \"$@\"",
                "sh",
                home.resolve("bin").resolve(script).toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(own.resolve("output").toFile());
    builder.environment().putAll(environment);
    builder.environment().put("FLINK_CONF_DIR", own.toString());
    builder.environment().put("FLINK_LOG_DIR", own.toString());
    builder.environment().put("FLINK_LIB_DIR", folder.resolve("lib").toString());
    builder.environment().put("FLINK_PLUGINS_DIR", folder.resolve("plugins").toString());
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  /** The distribution's own, and those that suit short runs on few cores. */
  private String javaOptions() throws IOException {
    return Pattern.compile("--add-(?:opens|exports)=\\S+")
            .matcher(Files.readString(home.resolve("conf/config.yaml")))
            .results()
            .map(MatchResult::group)
            .collect(Collectors.joining(" "))
        + " -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m -XX:+UseParallelGC"
        + " -XX:MaxNewSize=256m -XX:+IgnoreUnrecognizedVMOptions -XX:+UseTransparentHugePages"
        + " -XX:MetaspaceSize=200m -Xverify:none -Djava.io.tmpdir="
        + folder.path();
  }

  /** The body of the REST API's reply, or nothing while the JobManager gives no success. */
  public Optional<String> rest(String method, String path) throws InterruptedException {
    try {
      HttpResponse<String> reply =
          http.send(
              HttpRequest.newBuilder(URI.create("http://" + LOOPBACK + ":" + restPort() + path))
                  .method(method, HttpRequest.BodyPublishers.noBody())
                  .timeout(Duration.ofMinutes(1))
                  .build(),
              HttpResponse.BodyHandlers.ofString());
      return Optional.of(reply.body()).filter(body -> reply.statusCode() < 300);
    } catch (IOException away) {
      return Optional.empty();
    }
  }

  /** All that its processes have logged or printed. */
  public String output() throws IOException {
    StringBuilder output = new StringBuilder();
    try (Stream<Path> files = Files.list(folder.path())) {
      for (Path file : files.sorted().map(own -> own.resolve("output")).toList()) {
        if (Files.exists(file)) {
          output.append(new String(Files.readAllBytes(file), UTF_8));
        }
      }
    }
    return output.toString();
  }

  /** As {@code kill -9} does. */
  public static void kill(Process process) {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() throws IOException {
    processes.forEach(FlinkCluster::kill);
    folder.close();
  }
}
