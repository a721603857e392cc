package dev.refinery.bench.parts;

import dev.refinery.bench.report.Figure;
import dev.refinery.bench.report.Report;
import dev.refinery.bench.workload.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The CPU of a small commit on a small and on a large table. Phase 1 and consumers share a process,
 * so it is measured without a consumer and with one.
 */
record CommitCost(Settings settings, Report report) {
  private static final int CHANGES = 1_000;
  static final Duration COMMIT_EVERY = Duration.ofSeconds(1);

  /** For what follows a commit, such as cleaning up, to be counted with it. */
  private static final long SETTLE_MILLIS = 500;

  private static final int IDLE_SAMPLES = 3;

  /** Each round's CPU is net of what the process would have used in that time when idle. */
  record Rounds(List<Double> cpuSeconds, double idleCores) {
    /** Not the median, which would leave out the work that only some commits do. */
    double mean() {
      return cpuSeconds.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
    }
  }

  private record Costs(Rounds phase1, Rounds withConsumer) {}

  private record Interval(double cpuSeconds, double wallSeconds) {}

  void compare(Site small, Site large) throws Exception {
    Costs before = measure(small);
    report.note("commits_at_1x", before);
    Costs after = measure(large);
    report.note("commits_at_10x", after);
    report.put(Figure.COMMIT_GROWTH_AT_10X, after.phase1().mean() / before.phase1().mean());
    report.put(
        Figure.COMMIT_WITH_CONSUMER_GROWTH_AT_10X,
        after.withConsumer().mean() / before.withConsumer().mean());
  }

  private Costs measure(Site site) throws Exception {
    Project project = site.loaded().project();
    Rounds phase1 = rounds(project, site.timeout());
    Rounds withConsumer = rounds(site.withConsumer(), site.timeout());
    project.check();
    return new Costs(phase1, withConsumer);
  }

  private Rounds rounds(Project project, Duration timeout) throws Exception {
    try (Following run = project.follow(COMMIT_EVERY, timeout)) {
      Rounds rounds =
          rounds(run, project.feed().workload()::nextChange, CHANGES, settings.rounds());
      run.stop();
      return rounds;
    }
  }

  /** Twice {@code count} commits, after some to warm up. */
  static Rounds rounds(Following run, Supplier<Event> next, int changes, int count)
      throws Exception {
    for (int i = 0; i <= count / 2; i++) {
      run.commit(next, changes);
    }
    Thread.sleep(SETTLE_MILLIS);
    List<Interval> commits = new ArrayList<>();
    for (int i = 0; i < 2 * count; i++) {
      commits.add(interval(run, next, changes, SETTLE_MILLIS));
    }
    double idleCores = idleCores(run, next);
    return new Rounds(
        commits.stream()
            .map(commit -> commit.cpuSeconds() - idleCores * commit.wallSeconds())
            .toList(),
        idleCores);
  }

  /** The quietest sample, since the others may hold work that a commit left over. */
  private static double idleCores(Following run, Supplier<Event> next) throws Exception {
    double cores = Double.MAX_VALUE;
    for (int i = 0; i < IDLE_SAMPLES; i++) {
      Interval idle = interval(run, next, 0, COMMIT_EVERY.toMillis());
      cores = Math.min(cores, idle.cpuSeconds() / idle.wallSeconds());
    }
    return cores;
  }

  private static Interval interval(
      Following run, Supplier<Event> next, int changes, long restMillis) throws Exception {
    double cpuBefore = run.steadyCpuSeconds();
    long start = System.nanoTime();
    run.commit(next, changes);
    Thread.sleep(restMillis);
    return new Interval(run.steadyCpuSeconds() - cpuBefore, (System.nanoTime() - start) / 1e9);
  }
}
