package dev.refinery.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One of the programs of {@code refinery-tests/engines}. It ends when its input does. */
final class Engine implements AutoCloseable {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private static final long PATIENCE_MINUTES = 5;

  private final String name;
  private final Path log;
  private final Process process;

  /** Returns before it is ready. It runs in {@code folder}, and keeps its log there. */
  Engine(String name, Path folder, List<String> command) throws IOException {
    this.name = name;
    log = Files.createDirectories(folder).resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(log.toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "TZ", "America/New_York",
                "LC_ALL", "C.UTF-8",
                "SPARK_LOCAL_IP", "127.0.0.1",
                "AWS_EC2_METADATA_DISABLED", "true"));
    process = builder.start();
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(json, e);
    }
  }

  /** The statement's {@code columns} and {@code rows}, or its {@code error}. */
  JsonNode attempt(String statement) {
    // Ending a process that hangs ends the wait for its answer too.
    CompletableFuture<Boolean> overdue =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, PATIENCE_MINUTES, TimeUnit.MINUTES);
    overdue.thenRun(this::close);
    try {
      PrintWriter input = new PrintWriter(process.outputWriter(UTF_8), true);
      input.println(new TextNode(statement));
      String answer = process.inputReader(UTF_8).readLine();
      if (answer == null) {
        throw new AssertionError(
            name + " gave no answer to " + statement + ":\n" + Files.readString(log));
      }
      return parse(answer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      overdue.cancel(false);
    }
  }

  /** The answer to a statement that must succeed. */
  JsonNode ask(String statement) {
    JsonNode answer = attempt(statement);
    assertThat(answer.get("error")).as("%s's error for %s", name, statement).isNull();
    return answer;
  }

  void assertGives(String statement, Rows expected) {
    JsonNode answer = ask(statement);
    assertThat(answer.get("columns").valueStream().map(JsonNode::asText))
        .as("%s's columns for %s", name, statement)
        .usingElementComparator(String.CASE_INSENSITIVE_ORDER)
        .containsExactlyElementsOf(expected.columns().getFieldNames());
    assertThat(Rows.of(expected.columns(), answer.get("rows").valueStream()).values())
        .as("%s's rows for %s", name, statement)
        .containsExactlyInAnyOrderElementsOf(expected.values());
  }

  @Override
  public String toString() {
    return name;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
