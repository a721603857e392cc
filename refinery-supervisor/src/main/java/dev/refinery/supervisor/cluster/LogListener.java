package dev.refinery.supervisor.cluster;

import com.google.common.base.Ticker;
import dev.refinery.model.Secrets;
import dev.refinery.workspace.ProgressMeter;
import dev.refinery.workspace.RunEvent;
import dev.refinery.workspace.RunListener;
import java.util.function.Consumer;

/** Writes a supervisor's events to its cluster's log, which hides nothing by itself. */
final class LogListener implements RunListener {
  private final Consumer<String> info;
  private final Consumer<String> warn;
  private final Secrets secrets;
  private final ProgressMeter meter;

  LogListener(Consumer<String> info, Consumer<String> warn, Secrets secrets, Ticker ticker) {
    this.info = info;
    this.warn = warn;
    this.secrets = secrets;
    meter = new ProgressMeter(ticker);
  }

  @Override
  public synchronized void on(RunEvent event) {
    if (event instanceof RunEvent.Failure failure) {
      warn.accept(secrets.hideIn(failure.text()));
    } else if (event instanceof RunEvent.Message message) {
      write(message.text());
    } else {
      meter.plainLine(event).ifPresent(this::write);
    }
  }

  private void write(String text) {
    secrets.hideIn(text).lines().forEach(info);
    meter.shown();
  }
}
