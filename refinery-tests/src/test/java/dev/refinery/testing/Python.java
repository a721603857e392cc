package dev.refinery.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The interpreter that REFINERY_TEST_PYTHON names, which has Confluent's client and PyIceberg. */
public final class Python {
  public static final String INTERPRETER =
      System.getenv().getOrDefault("REFINERY_TEST_PYTHON", "python3");

  private Python() {}

  /** Runs one of the tests' scripts, which must succeed, and returns its standard output. */
  public static String run(String script, List<String> arguments) {
    try {
      List<String> command = new ArrayList<>();
      command.add(INTERPRETER);
      command.add(
          Path.of(Python.class.getResource("/dev/refinery/clients/" + script).toURI()).toString());
      command.addAll(arguments);
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue()).as("The status of " + script).isZero();
      return output;
    } catch (IOException | URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
