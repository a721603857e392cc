package dev.refinery.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ticker;
import dev.refinery.model.Secrets;
import dev.refinery.workspace.ProgressMeter;
import dev.refinery.workspace.RunEvent;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.StopSignal;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A command's surroundings: results go to {@code out}, progress and errors to {@code err}. */
public final class Terminal implements RunListener {
  private static final Logger LOG = LoggerFactory.getLogger(Terminal.class);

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
  private final ProgressMeter meter;
  private final StopSignal stop = new StopSignal();
  private boolean showsProgress;

  private Secrets secrets = Secrets.NONE;
  private InstantSource clock = InstantSource.system();

  /** For a command that runs inside another program. */
  public Terminal(Writer out, Writer err, Map<String, String> environment) {
    this(out, err, environment, false, false, Ticker.systemTicker());
  }

  /** The same with another clock for CURRENT_DATE, which must be serializable. */
  public Terminal(Writer out, Writer err, Map<String, String> environment, InstantSource clock) {
    this(out, err, environment);
    this.clock = clock;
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
    meter = new ProgressMeter(ticker);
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

  public InstantSource clock() {
    return clock;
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

  @Override
  public synchronized void on(RunEvent event) {
    if (event instanceof RunEvent.Failure failure) {
      LOG.warn("{}", secrets.hideIn(failure.text()));
    } else if (event instanceof RunEvent.Address address) {
      out.println(address.text());
      out.flush();
    } else if (event instanceof RunEvent.Message message) {
      say(message.text());
    } else if (interactive) {
      meter.line(event).ifPresent(this::redraw);
    } else {
      meter.plainLine(event).ifPresent(this::say);
    }
  }

  public synchronized void say(String message) {
    endProgress();
    out.flush();
    err.println(secrets.hideIn(message));
    meter.shown();
  }

  private void redraw(String line) {
    if (!showsProgress || meter.silence().compareTo(REDRAW_INTERVAL) >= 0) {
      // Of a line that has wrapped, only the last part could be cleared.
      err.print(CLEAR_LINE + NO_WRAPPING + secrets.hideIn(line) + WRAPPING);
      err.flush();
      showsProgress = true;
      meter.shown();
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
    if (stop.isRequested()) {
      Runtime.getRuntime().halt(INTERRUPTED_STATUS);
    }
    say("Stopping. Press Ctrl-C again to quit at once; nothing is lost either way.");
    stop.request();
  }

  public StopSignal stopSignal() {
    return stop;
  }
}
