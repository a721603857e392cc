package dev.refinery.bench.parts;

import dev.refinery.bench.kafka.Feed;
import dev.refinery.bench.kafka.Position;
import dev.refinery.bench.lake.CommitWatch;
import dev.refinery.bench.report.Figure;
import dev.refinery.bench.report.Report;
import dev.refinery.bench.report.Samples;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * The time from produce to visible under a steady stream. It counts from the moment at which an
 * event was due, so a producer that falls behind hides nothing.
 */
record Freshness(Settings settings, Site site, Report report) {
  private static final int EVENTS_PER_SECOND = 5_000;
  private static final long NANOS_PER_EVENT = 1_000_000_000 / EVENTS_PER_SECOND;
  private static final Duration COMMIT_EVERY = Duration.ofSeconds(2);

  private record Stream(
      int eventsPerSecond,
      int seconds,
      double coresUsed,
      double maxSeconds,
      double consumerMaxSeconds) {}

  void measure() throws Exception {
    Project project = site.withConsumer();
    int measured = settings.streamSeconds() * EVENTS_PER_SECOND;
    int warmUp = measured / 3;
    try (Following run = project.follow(COMMIT_EVERY, site.timeout())) {
      run.commit(project.feed().workload()::nextChange, 1);
      double cpuBefore = run.cpuSeconds();
      long start = System.nanoTime();
      List<CompletableFuture<Position>> sent = produce(project.feed(), start, warmUp + measured);
      double cores = (run.cpuSeconds() - cpuBefore) * 1e9 / (System.nanoTime() - start);
      run.awaitVisible(sent);
      Samples phase1 = latencies(run.phase1(), sent, start, warmUp);
      Samples consumer = latencies(run.consumer(), sent, start, warmUp);
      run.stop();
      project.check();
      report.put(Figure.P50_SECONDS, phase1.percentile(50));
      report.put(Figure.P99_SECONDS, phase1.percentile(99));
      report.put(Figure.CONSUMER_P50_SECONDS, consumer.percentile(50));
      report.put(Figure.CONSUMER_P99_SECONDS, consumer.percentile(99));
      report.note(
          "freshness",
          new Stream(
              EVENTS_PER_SECOND,
              settings.streamSeconds(),
              cores,
              phase1.percentile(100),
              consumer.percentile(100)));
    }
  }

  private static List<CompletableFuture<Position>> produce(Feed feed, long start, int events)
      throws InterruptedException {
    List<CompletableFuture<Position>> sent = new ArrayList<>(events);
    while (sent.size() < events) {
      if (System.nanoTime() - start < sent.size() * NANOS_PER_EVENT) {
        Thread.sleep(10);
      } else {
        sent.add(feed.topics().send(feed.workload().nextChange()));
      }
    }
    return sent;
  }

  private static Samples latencies(
      CommitWatch watch, List<CompletableFuture<Position>> sent, long start, int warmUp)
      throws InterruptedException, ExecutionException {
    List<Double> seconds = new ArrayList<>();
    for (int i = warmUp; i < sent.size(); i++) {
      long visible = watch.visibleAt(sent.get(i).get()).orElseThrow();
      seconds.add((visible - start - i * NANOS_PER_EVENT) / 1e9);
    }
    return new Samples(seconds);
  }
}
