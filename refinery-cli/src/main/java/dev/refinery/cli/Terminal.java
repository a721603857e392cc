package dev.refinery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import dev.refinery.model.Profile;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A command's surroundings: results go to {@code out}, progress and errors to {@code err}. */
public final class Terminal {
  private static final Duration PIPED_PROGRESS_INTERVAL = Duration.ofSeconds(5);
  private static final String CLEAR_LINE = "\r\033[K";

  private static final int INTERRUPTED_STATUS = 130;

  private final PrintWriter out;
  private final PrintWriter err;
  private final Map<String, String> environment;
  private final boolean ownsProcess;
  private final boolean interactive;
  private final Stopwatch silence = Stopwatch.createStarted();
  private volatile boolean stopRequested;
  private Secrets secrets = Secrets.of(Profile.EMBEDDED);

  /** For a command that runs inside another program. */
  public Terminal(Writer out, Writer err, Map<String, String> environment) {
    this(out, err, environment, false);
  }

  @SuppressWarnings("SystemConsoleNull") // Null is how Java 17 says that there is no terminal.
  private Terminal(Writer out, Writer err, Map<String, String> environment, boolean ownsProcess) {
    this.out = new PrintWriter(out);
    this.err = new PrintWriter(err, true);
    this.environment = environment;
    this.ownsProcess = ownsProcess;
    interactive = ownsProcess && System.console() != null;
  }

  static Terminal ofProcess() {
    return new Terminal(
        writer(FileDescriptor.out), writer(FileDescriptor.err), System.getenv(), true);
  }

  private static Writer writer(FileDescriptor stream) {
    return new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8));
  }

  public boolean ownsProcess() {
    return ownsProcess;
  }

  public PrintWriter out() {
    return out;
  }

  PrintWriter err() {
    return err;
  }

  Map<String, String> environment() {
    return environment;
  }

  synchronized void hide(Secrets these) {
    secrets = these;
  }

  public synchronized void say(String message) {
    String line = secrets.hideIn(message);
    out.flush();
    err.println(interactive ? CLEAR_LINE + line : line);
    silence.reset().start();
  }

  /** Rewrites one line on a terminal, and prints a line now and then to a pipe. */
  public synchronized void progress(String line) {
    if (interactive) {
      err.print(CLEAR_LINE + line);
      err.flush();
    } else if (silence.elapsed().compareTo(PIPED_PROGRESS_INTERVAL) > 0) {
      say(line);
    }
  }

  public void endProgress() {
    if (interactive) {
      progress("");
    }
  }

  /**
   * Makes Ctrl-C ask for a stop, and a second one exit at once. A shutdown hook would not do: it
   * races with the hooks in which Flink and Iceberg close what a last commit needs.
   */
  void catchInterrupts() {
    if (!ownsProcess) {
      return;
    }
    // By reflection, as the compiler's warning about this class cannot be suppressed.
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      MethodHandle interrupted =
          MethodHandles.lookup().bind(this, "interrupted", MethodType.methodType(void.class));
      Object handler =
          MethodHandleProxies.asInterfaceInstance(
              handlerType, MethodHandles.dropArguments(interrupted, 0, signal));
      for (String name : List.of("INT", "TERM")) {
        signal
            .getMethod("handle", signal, handlerType)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  void interrupted() {
    if (stopRequested) {
      Runtime.getRuntime().halt(INTERRUPTED_STATUS);
    }
    say("Stopping. Press Ctrl-C again to quit at once; nothing is lost either way.");
    requestStop();
  }

  public void requestStop() {
    stopRequested = true;
  }

  public boolean stopRequested() {
    return stopRequested;
  }
}
