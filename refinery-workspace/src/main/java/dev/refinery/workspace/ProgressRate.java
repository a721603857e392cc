package dev.refinery.workspace;

import dev.refinery.model.Counts;
import java.time.Duration;
import java.util.Locale;

/**
 * Words the progress of one piece of work, with its average rate and the time left at that rate.
 */
final class ProgressRate {
  /** A rate over less time than this would be a guess. */
  private static final Duration MEASURED_MIN = Duration.ofSeconds(2);

  /** How far the work was at a time on a monotonic clock. */
  record Point(Duration time, long records, double share) {}

  private final Duration started;
  private Point first;
  private Point last;

  ProgressRate(Point point) {
    started = point.time();
    first = point;
    last = point;
  }

  /** Returns this, or a new rate if the work has gone back, and so has started again. */
  ProgressRate at(Point point) {
    if (point.records() < last.records() || point.share() < last.share()) {
      return new ProgressRate(point);
    }
    // The wait for a job to start says nothing of its rate.
    if (point.records() == 0 && point.share() == 0) {
      first = point;
    }
    last = point;
    return this;
  }

  boolean isLong() {
    return last.time().minus(started).compareTo(MEASURED_MIN) >= 0;
  }

  /** Such as {@code 120,000 records, 40%, 15,000 a second, 12 s left}. */
  String describe() {
    if (last.records() == 0) {
      return roughly(Math.max(1, last.time().minus(started).toSeconds())) + " so far";
    }
    StringBuilder text = new StringBuilder(Counts.of(last.records(), "record"));
    if (last.share() > 0) {
      text.append(", ").append((int) (100 * last.share())).append('%');
    }
    Duration measured = last.time().minus(first.time());
    if (last.share() >= 1) {
      text.append(", finishing");
    } else if (measured.compareTo(MEASURED_MIN) >= 0 && last.records() > first.records()) {
      double seconds = measured.toMillis() / 1000.0;
      double rate = (last.records() - first.records()) / seconds;
      text.append(String.format(Locale.ROOT, ", %,.0f a second", rate));
      if (last.share() > first.share()) {
        double left = seconds * (1 - last.share()) / (last.share() - first.share());
        text.append(", ").append(roughly(Math.max(1, Math.round(left)))).append(" left");
      }
    }
    return text.toString();
  }

  private static String roughly(long seconds) {
    long minutes = Math.round(seconds / 60.0);
    if (seconds < 100) {
      return seconds + " s";
    }
    return minutes < 100 ? minutes + " min" : minutes / 60 + " h " + minutes % 60 + " min";
  }
}
