package dev.refinery.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Json;
import dev.refinery.servers.SaslKafkaServer;
import dev.refinery.servers.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A catalog's driver, a Kafka login and a function from one jar, through the real launcher. */
@Tag("servers")
class ProjectJarsIT {
  private static final String CLASSES =
      """
      public class Own {
        public static class Driver extends org.sqlite.JDBC {
          static {
            try {
              java.sql.DriverManager.registerDriver(new Driver());
            } catch (java.sql.SQLException e) {
              throw new IllegalStateException(e);
            }
          }
          public java.sql.Connection connect(String url, java.util.Properties info) throws java.sql.SQLException {
            return url.startsWith("jdbc:own:") ? super.connect(url.replace(":own:", ":sqlite:"), info) : null;
          }
        }
        public static class Login extends org.apache.kafka.common.security.plain.PlainLoginModule {}
        public static class Shout extends org.apache.flink.table.functions.ScalarFunction {
          public String eval(String word) {
            return word.equals("late") ? Late.word() : word.toUpperCase();
          }
        }
        static class Late {
          static String word() {
            return "LOADED LATE";
          }
        }
      }
      """;

  private static final String PROJECT =
      """
      name: shop
      commit_every: 500ms
      functions: {shout: Own$Shout}
      sources:
        words: {files: words/*.csv}
      tables:
        loud: {sql: "SELECT shout(word) AS word FROM words"}
      profiles:
        own:
          kafka: %s
          catalog: {type: jdbc, uri: "jdbc:own:%s/own.db?busy_timeout=30000", warehouse: "file://%<s/lake"}
      """;

  /** With -Xshare:on, Java refuses to start if the class archive does not fit the class path. */
  private static final String SESSION =
      """
      export REFINERY_JAVA_OPTS='-Xshare:on -XX:TieredStopAtLevel=1'
      shop='my: shop*'
      await() { until grep -q "$1" said; do kill -0 $run || { cat said >&2; exit 1; }; sleep 0.1; done; }
      mkdir "$shop/lib"
      cp own.jar "$shop/lib"
      touch said
      '%s/refinery' run --follow --profile own "--project=$shop" >said 2>&1 &
      run=$!
      await Following
      echo 'half a jar' >"$shop/lib/own.jar"
      printf 'word\\nlate\\n' >"$shop/words/2.csv"
      await 'Commit 2:'
      kill $run
      wait $run
      cp own.jar "$shop/lib"
      '%<s/refinery' query --profile own -p "$shop" --format csv "SELECT word, shout('x') AS x FROM loud ORDER BY 1"
      """;

  @TempDir Path folder;

  @Test
  void theyServeEveryCommandAndARunKeepsThoseThatItStartedWith() throws Exception {
    try (SaslKafkaServer kafka = new SaslKafkaServer()) {
      buildJar();
      Map<String, String> settings = new HashMap<>(kafka.properties());
      settings.computeIfPresent(
          "sasl.jaas.config", (key, login) -> login.replaceFirst("\\S+", "Own\\$Login"));
      write("my: shop*/refinery.yaml", PROJECT.formatted(Json.write(settings), folder));
      write("my: shop*/words/1.csv", "word\nearly\n");

      String rows = Shell.run(folder, SESSION.formatted(System.getProperty("refinery.home")));

      assertThat(rows.lines()).containsExactly("word,x", "EARLY,X", "LOADED LATE,X");
      assertThat(Files.readString(folder.resolve("said"))).doesNotContain("SLF4J", "THEIR LOG");
    }
  }

  /** It bundles a Guava that would not work, a logger, and settings for Log4j. */
  private void buildJar() throws IOException, InterruptedException {
    write("Own.java", CLASSES);
    write("Throwables.java", "package com.google.common.base; public class Throwables {}");
    write("jar/META-INF/services/java.sql.Driver", "Own$Driver");
    write(
        "jar/META-INF/services/org.slf4j.spi.SLF4JServiceProvider",
        "org.slf4j.helpers.NOP_FallbackServiceProvider");
    write(
        "jar/log4j2-test.properties",
        """
        appender.err.type = Console
        appender.err.name = err
        appender.err.target = SYSTEM_ERR
        appender.err.layout.type = PatternLayout
        appender.err.layout.pattern = THEIR LOG
        rootLogger.level = info
        rootLogger.appenderRef.err.ref = err
        """);
    Shell.run(
        folder,
        """
        PATH='%s/bin':$PATH
        javac -proc:none -cp '%s' -d jar Own.java Throwables.java
        jar cf own.jar -C jar .
        """
            .formatted(System.getProperty("java.home"), System.getProperty("java.class.path")));
  }

  private void write(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.resolve("..").normalize());
    Files.writeString(file, text);
  }
}
