package dev.refinery.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.Python;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Starts engines with the settings that docs/reference/engines.md gives for a project. */
final class Engines {
  static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final Path PROGRAMS = HOME.resolve("refinery-tests/engines");

  /** Generating code for each query would take longer than reading these few rows without. */
  private static final String SMALL_SPARK =
      """
      spark.master local[2]
      spark.ui.enabled false
      spark.driver.host 127.0.0.1
      spark.log.level WARN
      spark.sql.adaptive.enabled false
      spark.sql.codegen.factoryMode NO_CODEGEN
      spark.sql.codegen.wholeStage false
      spark.sql.datetime.java8API.enabled true
      spark.sql.shuffle.partitions 1
      """;

  private static final String SMALL_TRINO =
      """
      node.environment=test
      node.bind-ip=127.0.0.1
      node.internal-address=127.0.0.1
      http-server.http.port=0
      http-server.log.enabled=false
      web-ui.enabled=false
      task.concurrency=1
      plugin.dir=%s
      """;

  private Engines() {}

  static Engine spark(Path folder, Path project) throws IOException {
    Path settings = Files.createDirectories(folder).resolve("spark-defaults.conf");
    Files.writeString(settings, SMALL_SPARK + documented("Spark", "properties", project));
    List<String> command = java(System.getProperty("java.home"), folder, "spark");
    command.addAll(
        List.of(
            "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED",
            PROGRAMS.resolve("spark/SparkSql.java").toString(),
            settings.toString()));
    return new Engine("Spark", folder, command);
  }

  static Engine trino(Path folder, String catalog) throws IOException {
    String jdk = System.getenv("REFINERY_TEST_JDK25");
    assertThat(jdk).as("REFINERY_TEST_JDK25, the folder of the JDK that Trino needs").isNotNull();
    Files.writeString(
        Files.createDirectories(folder.resolve("etc/catalog")).resolve("refinery.properties"),
        catalog);
    Files.writeString(
        folder.resolve("etc/config.properties"),
        SMALL_TRINO.formatted(PROGRAMS.resolve("trino-iceberg/target/plugin")));
    List<String> command = java(jdk, folder, "trino");
    command.addAll(
        List.of(
            "--add-modules=jdk.incubator.vector",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-Djdk.attach.allowAttachSelf=true",
            "-Dconfig=etc/config.properties",
            PROGRAMS.resolve("trino/TrinoSql.java").toString()));
    return new Engine("Trino", folder, command);
  }

  static Engine pyIceberg(Path folder) throws IOException {
    return new Engine(
        "PyIceberg",
        folder,
        List.of(Python.INTERPRETER, PROGRAMS.resolve("pyiceberg/read_tables.py").toString()));
  }

  /** The first block of code in that language under a heading, with the project's own folder. */
  static String documented(String heading, String language, Path project) {
    try {
      return Pattern.compile("(?ms)^## " + heading + "$.*?^```" + language + "\\n(.*?)^```$")
          .matcher(Files.readString(HOME.resolve("docs/reference/engines.md")))
          .results()
          .findFirst()
          .orElseThrow()
          .group(1)
          .replace("/home/me/shop", project.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> java(String jdk, Path folder, String module) {
    Path jars = PROGRAMS.resolve(module).resolve("target/lib");
    assertThat(jars).as("What `mvn -f refinery-tests/engines package` makes").isDirectory();
    return new ArrayList<>(
        List.of(
            jdk + "/bin/java",
            "-Xmx2g",
            "-XX:+UseSerialGC",
            "-XX:MetaspaceSize=512m",
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=512m",
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            jars + "/*"));
  }
}
