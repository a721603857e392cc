package dev.refinery.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.cli.Main;
import dev.refinery.cli.terminal.Terminal;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** A project in a folder, whose commands run in this JVM. */
public final class TestRefinery implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final long POLL_MILLIS = 100;
  private static final Pattern BROKER = Pattern.compile("Kafka is at (\\S+)\\R");

  private final Path folder;
  private final Map<String, String> environment;
  private InstantSource clock = InstantSource.system();
  private final List<Running> started = new ArrayList<>();

  /** What a command returned and printed. */
  public record Result(int status, String out, String err) {
    /** Fails with the output unless the status is 0. */
    public Result succeeded() {
      assertThat(status).as("The exit status after:%n%s%s", out, err).isZero();
      return this;
    }
  }

  public TestRefinery(Path folder) {
    this(folder, Map.of());
  }

  public TestRefinery(Path folder, Map<String, String> environment) {
    this.environment = environment;
    this.folder = folder;
  }

  /** Later commands take CURRENT_DATE from this clock, which must be serializable. */
  public TestRefinery with(InstantSource other) {
    clock = other;
    return this;
  }

  public Path folder() {
    return folder;
  }

  public TestRefinery write(String relativePath, String text) {
    Path file = folder.resolve(relativePath);
    try {
      Files.createDirectories(file.getParent());
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** The names in {@code .refinery}, but for the logs, to which any thread of this JVM may add. */
  public List<String> kept() {
    String[] names =
        folder.resolve(".refinery").toFile().list((parent, name) -> !name.equals("logs"));
    return names == null ? List.of() : List.of(names);
  }

  /** Runs a command to its end. */
  public Result call(String... words) {
    return start(List.of(words)).result();
  }

  /** The rows of a query, which may come after options, as lines of CSV. */
  public List<String> rows(String... query) {
    List<String> words = new ArrayList<>(List.of("query", "--format", "csv"));
    words.addAll(List.of(query));
    return start(words).result().succeeded().out().lines().skip(1).toList();
  }

  /** Starts {@code run --follow}, and returns without waiting for it. */
  public Running follow(String... options) {
    List<String> words = new ArrayList<>(List.of("run", "--follow"));
    words.addAll(List.of(options));
    return start(words);
  }

  /** Starts a command, and returns without waiting for it. */
  public Running start(List<String> words) {
    List<String> arguments = new ArrayList<>(words);
    arguments.addAll(1, List.of("-p", folder.toString()));
    Running running = new Running(arguments, environment, clock);
    started.add(running);
    return running;
  }

  /** Stops whatever is still running. */
  @Override
  public void close() {
    started.forEach(Running::stop);
  }

  /** A command on a thread of its own. */
  public static final class Running {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final Terminal terminal;
    private final CompletableFuture<Integer> status;

    private Running(List<String> arguments, Map<String, String> environment, InstantSource clock) {
      terminal = new Terminal(out, err, environment, clock);
      status =
          CompletableFuture.supplyAsync(
              () -> Main.execute(terminal, arguments.toArray(String[]::new)),
              command -> new Thread(command, "refinery " + arguments.get(0)).start());
    }

    /** Standard output so far, then standard error. */
    public String output() {
      return out.toString() + err;
    }

    /** Waits for the embedded broker, and returns its address. */
    public String broker() {
      await(() -> BROKER.matcher(out.toString()).find());
      return BROKER.matcher(out.toString()).results().findFirst().orElseThrow().group(1);
    }

    /** Waits until the job has caught up with what was there at its start. */
    public Running awaitFollowing() {
      await(() -> output().contains("Following new files and records"));
      return this;
    }

    /** Fails with the output if the command ends first, or if it takes minutes. */
    public void await(BooleanSupplier condition) {
      Instant deadline = Instant.now().plus(PATIENCE);
      while (true) {
        boolean ended = status.isDone();
        if (condition.getAsBoolean()) {
          return;
        }
        if (ended) {
          throw new AssertionError(
              "The command ended with status " + status.join() + ":\n" + output());
        }
        if (Instant.now().isAfter(deadline)) {
          throw new AssertionError("Still waiting after " + PATIENCE + ":\n" + output());
        }
        pause();
      }
    }

    public boolean hasEnded() {
      return status.isDone();
    }

    /** Does what Ctrl-C does, and waits for the end. */
    public Result stop() {
      terminal.stopSignal().request();
      return result();
    }

    /** Waits for the command to end by itself. */
    public Result result() {
      await(status::isDone);
      return new Result(status.join(), out.toString(), err.toString());
    }

    private void pause() {
      status.copy().completeOnTimeout(null, POLL_MILLIS, TimeUnit.MILLISECONDS).join();
    }
  }
}
