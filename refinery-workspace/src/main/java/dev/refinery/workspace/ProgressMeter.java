package dev.refinery.workspace;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Times and words progress for one listener, be it a terminal or a cluster's log. */
public final class ProgressMeter {
  private static final Duration PLAIN_LINE_INTERVAL = Duration.ofSeconds(5);

  private final Stopwatch clock;
  private final Map<String, ProgressRate> rates = new HashMap<>();
  private Duration lastShown = Duration.ZERO;

  public ProgressMeter(Ticker ticker) {
    clock = Stopwatch.createStarted(ticker);
  }

  /** The line for an event of progress or activity, for a display that replaces the last one. */
  public Optional<String> line(RunEvent event) {
    return line(event, true);
  }

  /** The same for a pipe or a log: only of long work, and only after a silence. */
  public Optional<String> plainLine(RunEvent event) {
    return line(event, false).filter(line -> silence().compareTo(PLAIN_LINE_INTERVAL) > 0);
  }

  private Optional<String> line(RunEvent event, boolean ofShortWorkToo) {
    if (event instanceof RunEvent.Progress progress) {
      ProgressRate.Point point =
          new ProgressRate.Point(clock.elapsed(), progress.records(), progress.share());
      ProgressRate rate =
          rates.computeIfAbsent(progress.work(), unused -> new ProgressRate(point)).at(point);
      rates.put(progress.work(), rate);
      return ofShortWorkToo || rate.isLong()
          ? Optional.of(progress.work() + ": " + rate.describe())
          : Optional.empty();
    }
    return event instanceof RunEvent.Activity activity
        ? Optional.of(activity.text())
        : Optional.empty();
  }

  /** The listener has shown a line, of any kind. */
  public void shown() {
    lastShown = clock.elapsed();
  }

  public Duration silence() {
    return clock.elapsed().minus(lastShown);
  }
}
