package dev.refinery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The class path that {@code config/launch.sh} gives a stand-in for Java. */
class LaunchScriptTest {
  private static final String OWN = "cli.jar:libraries/*";

  /** Prints the class path, and then the content of the project's jars on it. */
  private static final String JAVA =
      """
      #!/usr/bin/env bash
      while [ "$1" != -cp ]; do shift; done
      echo "$2"
      IFS=: read -ra entries <<<"$2"
      for jar in "${entries[@]:2}"; do cat "$jar"; done
      """;

  @TempDir Path folder;

  @BeforeEach
  void installJava() throws IOException {
    assertThat(write("jdk/bin/java", JAVA).toFile().setExecutable(true)).isTrue();
  }

  @Test
  void itFindsTheProjectWhereTheCommandDoes() throws Exception {
    for (String project : List.of(".", "shop", "my shop", "a:b", "*", "-x", "a=b")) {
      write(project + "/refinery.yaml", "");
      write(project + "/lib/own.jar", project);
    }
    for (String call :
        List.of(
            "--profile|prod",
            "-p|shop",
            "-pshop",
            "-p=my shop",
            "--project|a:b",
            "--project=*",
            "--project=-x",
            "-p=a=b",
            "--profile|shop|-p|" + folder.resolve("my shop"),
            "--|-p|shop")) {
      String[] words = call.split("\\|");
      ProjectOptions options = new ProjectOptions();
      new CommandLine(options).setUnmatchedArgumentsAllowed(true).parseArgs(words);

      assertThat(launch(0, "query", words))
          .as(call)
          .startsWith(OWN + ":")
          .endsWith("\n" + Files.readString(folder.resolve(options.folder).resolve("lib/own.jar")));
    }
  }

  @Test
  void itTakesTheJarsThatFunctionsAreLoadedFromInTheirOrder() throws Exception {
    for (String name : List.of("b.jar", "C.JAR", "a *.jar", ".hidden.jar", "notes.txt")) {
      write("lib/" + name, "");
    }
    assertThat(launch(0, "init")).as("outside a project").isEqualTo(OWN + "\n");

    write("refinery.yaml", "");
    assertThat(launch(0, "check"))
        .isEqualTo(OWN + ":././lib/C.JAR:././lib/a *.jar:././lib/b.jar\n");

    write("lib/x:y.jar", "");
    assertThat(launch(2, "check")).contains("lib/x:y.jar", "colon", "Rename it");
  }

  @Test
  void aRunGetsCopiesAndClearsThoseOfRunsThatHaveEnded() throws Exception {
    write("refinery.yaml", "");
    write("lib/own.jar", "first");
    Path going = write(".refinery/lib/" + ProcessHandle.current().pid() + "/own.jar", "");
    assertThat(launch(0, "run")).contains(".refinery/lib/").endsWith("first");

    write("lib/own.jar", "second");
    assertThat(launch(0, "rebuild")).contains(".refinery/lib/").endsWith("second");

    assertThat(going).exists();
    assertThat(folder.resolve(".refinery/lib").toFile().list()).hasSize(2);
  }

  private Path write(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.resolve("..").normalize());
    return Files.writeString(file, text);
  }

  private String launch(int status, String command, String... words) throws Exception {
    String launcher =
        """
        set -euo pipefail
        home=$0 cli_jar=cli.jar libraries=libraries broker_libraries= job_jar=
        . "$home/config/launch.sh"
        launch none.jsa "$@"
        """;
    List<String> call =
        new ArrayList<>(
            List.of("bash", "-c", launcher, System.getProperty("refinery.home"), command));
    call.addAll(List.of(words));
    ProcessBuilder builder =
        new ProcessBuilder(call).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().put("JAVA_HOME", folder.resolve("jdk").toString());
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isEqualTo(status);
    return output;
  }
}
