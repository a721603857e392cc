package dev.refinery.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Secrets;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A command's surroundings: results go to {@code out}, progress and errors to {@code err}. */
public final class Terminal implements ProgressListener {
  private static final Logger LOG = LoggerFactory.getLogger(Terminal.class);
  private static final Duration PIPED_PROGRESS_INTERVAL = Duration.ofSeconds(5);
  private static final Duration REDRAW_INTERVAL = Duration.ofMillis(100);
  private static final String CLEAR_LINE = "\r\033[K";

  private static final String NO_WRAPPING = "\033[?7l";
  private static final String WRAPPING = "\033[?7h";
  private static final int INTERRUPTED_STATUS = 130;

  private final PrintWriter out;
  private final PrintWriter err;
  private final Map<String, String> environment;
  private final boolean ownsProcess;
  private final boolean interactive;
  private final Stopwatch clock;
  private final Map<String, ProgressLine> lines = new HashMap<>();
  private Duration lastPrinted = Duration.ZERO;
  private boolean showsProgress;
  private volatile boolean stopRequested;
  private Secrets secrets = Secrets.NONE;

  /** For a command that runs inside another program. */
  public Terminal(Writer out, Writer err, Map<String, String> environment) {
    this(out, err, environment, false, false, Ticker.systemTicker());
  }

  Terminal(
      Writer out,
      Writer err,
      Map<String, String> environment,
      boolean ownsProcess,
      boolean interactive,
      Ticker ticker) {
    this.out = new PrintWriter(out);
    this.err = new PrintWriter(err, true);
    this.environment = environment;
    this.ownsProcess = ownsProcess;
    this.interactive = interactive;
    clock = Stopwatch.createStarted(ticker);
  }

  public static Terminal ofProcess() {
    // Java cannot tell whether standard error is a terminal, so the launcher does.
    boolean interactive = Boolean.getBoolean("refinery.interactive");
    return new Terminal(
        writer(FileDescriptor.out),
        writer(FileDescriptor.err),
        System.getenv(),
        true,
        interactive,
        Ticker.systemTicker());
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

  public PrintWriter err() {
    return err;
  }

  public Map<String, String> environment() {
    return environment;
  }

  public synchronized void hide(Secrets these) {
    secrets = these;
  }

  /** For results that repeat messages, SQL or data. */
  public synchronized String hideSecretsIn(String text) {
    return secrets.hideIn(text);
  }

  public synchronized void say(String message) {
    String line = secrets.hideIn(message);
    endProgress();
    out.flush();
    err.println(line);
    lastPrinted = clock.elapsed();
  }

  /** A cluster's log hides nothing by itself. */
  public void log(String event, Throwable failure) {
    LOG.warn("{}: {}", event, hideSecretsIn(Throwables.getStackTraceAsString(failure)));
  }

  /** Rewrites one line on a terminal, and prints a line now and then to a pipe. */
  public synchronized void progress(String line) {
    Duration silence = clock.elapsed().minus(lastPrinted);
    if (!interactive) {
      if (silence.compareTo(PIPED_PROGRESS_INTERVAL) > 0) {
        say(line);
      }
    } else if (!showsProgress || silence.compareTo(REDRAW_INTERVAL) >= 0) {
      // Of a line that has wrapped, only the last part could be cleared.
      err.print(CLEAR_LINE + NO_WRAPPING + line + WRAPPING);
      err.flush();
      showsProgress = true;
      lastPrinted = clock.elapsed();
    }
  }

  @Override
  public synchronized void progress(String work, long records, double share) {
    ProgressLine.Point point = new ProgressLine.Point(clock.elapsed(), records, share);
    ProgressLine line = lines.computeIfAbsent(work, unused -> new ProgressLine(point)).at(point);
    lines.put(work, line);
    if (interactive || line.isLong()) {
      progress(work + ": " + line.describe());
    }
  }

  /** Clears the line of progress, as must be done before results are printed. */
  public synchronized void endProgress() {
    if (showsProgress) {
      err.print(CLEAR_LINE);
      err.flush();
      showsProgress = false;
    }
  }

  /**
   * Makes Ctrl-C ask for a stop, and a second one exit at once. A shutdown hook would not do: it
   * races with the hooks in which Flink and Iceberg close what a last commit needs.
   */
  public void catchInterrupts() {
    if (ownsProcess) {
      Signals.handle(List.of("INT", "TERM"), this::interrupted);
    }
  }

  private void interrupted() {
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
