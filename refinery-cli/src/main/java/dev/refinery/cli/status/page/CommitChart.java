package dev.refinery.cli.status.page;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.refinery.cli.status.Status;
import dev.refinery.cli.status.StatusPhrases;
import dev.refinery.model.Counts;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Function;

/** A bar for each commit, in which each source has its share. */
final class CommitChart {
  private static final int WIDTH = 560;
  private static final int HEIGHT = 170;
  private static final int LEFT = 62;
  private static final int TOP = 8;
  private static final int BOTTOM = HEIGHT - 22;
  private static final int BAR_WIDTH_MAX = 44;
  private static final int LABELS_MAX = 6;
  private static final int GRID_LINES_MAX = 4;

  /** As many as the style sheet has. */
  private static final int COLOURS = 8;

  private CommitChart() {}

  /** The sources' colours, which are the same in every chart. */
  static Markup legend(List<Status.Volume> commits) {
    return Markup.of("ul", "legend")
        .add(
            Streams.mapWithIndex(
                commits.get(0).records().keySet().stream(),
                (source, index) -> Markup.of("li", colour(index)).text(requireNonNull(source))));
  }

  static Markup of(
      String title,
      List<Status.Volume> commits,
      Function<Status.Volume, Map<String, Long>> counts) {
    LongSummaryStatistics totals =
        commits.stream()
            .mapToLong(
                commit -> counts.apply(commit).values().stream().mapToLong(Long::longValue).sum())
            .summaryStatistics();
    long step = step(totals.getMax());
    long top = Math.max(1, (totals.getMax() + step - 1) / step) * step;
    double scale = (double) (BOTTOM - TOP) / top;
    Markup chart =
        Markup.of("svg", "chart")
            .with("viewBox", "0 0 " + WIDTH + " " + HEIGHT)
            .with("aria-label", title);
    for (long value = 0; value <= top; value += step) {
      long y = Math.round(BOTTOM - value * scale);
      chart.add(
          Markup.of("path", "grid").with("d", "M" + LEFT + " " + y + "H" + WIDTH),
          Markup.of("text", "value").with("x", LEFT - 8).with("y", y + 4).text(compact(value)));
    }
    double slot = (double) (WIDTH - LEFT) / commits.size();
    int labelEvery = (commits.size() + LABELS_MAX - 1) / LABELS_MAX;
    for (int i = 0; i < commits.size(); i++) {
      Status.Volume commit = commits.get(i);
      double middle = LEFT + (i + 0.5) * slot;
      chart.add(
          bar(commit, counts.apply(commit), middle, Math.min(BAR_WIDTH_MAX, slot * 0.75), scale));
      if (i % labelEvery == 0) {
        chart.add(
            Markup.of("text", "commit")
                .with("x", tenths(middle))
                .with("y", HEIGHT - 5)
                .text(Long.toString(commit.commit())));
      }
    }
    return Markup.of("figure")
        .add(
            Markup.of("figcaption")
                .text(title + " ")
                .add(
                    Markup.of("span", "quiet")
                        .text(
                            StatusPhrases.number(totals.getSum())
                                + " in "
                                + Counts.of(commits.size(), "commit"))),
            chart);
  }

  private static Markup bar(
      Status.Volume commit, Map<String, Long> counts, double middle, double width, double scale) {
    Markup bar = Markup.of("g");
    double y = BOTTOM;
    int index = 0;
    for (Map.Entry<String, Long> share : counts.entrySet()) {
      if (share.getValue() > 0) {
        // One record among a million still shows.
        double height = Math.max(1, share.getValue() * scale);
        y -= height;
        String words =
            "Commit %s, %s: %s of %s"
                .formatted(
                    commit.commit(),
                    StatusPage.TIME.format(commit.committedAt()),
                    Counts.of(share.getValue(), "record"),
                    share.getKey());
        bar.add(
            Markup.of("rect", colour(index))
                .with("x", tenths(middle - width / 2))
                .with("y", tenths(y))
                .with("width", tenths(width))
                .with("height", tenths(height))
                .add(Markup.of("title").text(words)));
      }
      index++;
    }
    return bar;
  }

  /** One, two or five times a power of ten. */
  private static long step(long highest) {
    for (long power = 1; ; power *= 10) {
      for (long step : List.of(power, 2 * power, 5 * power)) {
        if (step * GRID_LINES_MAX >= highest) {
          return step;
        }
      }
    }
  }

  private static String compact(long value) {
    return value >= 1_000_000 && value % 1_000_000 == 0
        ? StatusPhrases.number(value / 1_000_000) + " M"
        : StatusPhrases.number(value);
  }

  private static double tenths(double value) {
    return Math.round(value * 10) / 10.0;
  }

  private static String colour(long index) {
    return "colour" + index % COLOURS;
  }
}
