package dev.refinery.bench.parts;

import dev.refinery.bench.kafka.Position;
import dev.refinery.bench.kafka.Topics;
import dev.refinery.bench.lake.CommitWatch;
import dev.refinery.bench.lake.RefineryCatalog;
import dev.refinery.bench.process.Child;
import dev.refinery.bench.workload.Event;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** {@code run --follow} on a project that has run before, with a watch on each commit log. */
final class Following implements AutoCloseable {
  private final Topics topics;
  private final Duration timeout;
  private final RefineryCatalog catalog;
  private final List<CommitWatch> watches = new ArrayList<>();
  private final Child process;

  Following(Launcher launcher, List<String> consumers, Duration commitEvery, Duration timeout)
      throws IOException {
    this.topics = launcher.topics();
    this.timeout = timeout;
    this.catalog = new RefineryCatalog(launcher.project());
    watches.add(catalog.watchCommits());
    consumers.forEach(consumer -> watches.add(catalog.watchCommits(consumer)));
    this.process = launcher.command(commitEvery, "run", "--follow").start();
  }

  CommitWatch phase1() {
    return watches.get(0);
  }

  CommitWatch consumer() {
    return watches.get(1);
  }

  int threads() throws IOException {
    return process.threads();
  }

  double cpuSeconds() {
    return process.cpuSeconds();
  }

  /** Without the compiler's, which a young JVM spends in bursts and an old one hardly at all. */
  double steadyCpuSeconds() throws IOException {
    return process.cpuSeconds() - process.compilerSeconds();
  }

  /** Sends changes all at once, and waits until every job has committed them. */
  void commit(Supplier<Event> next, int changes) throws Exception {
    List<CompletableFuture<Position>> sent = new ArrayList<>();
    for (int i = 0; i < changes; i++) {
      sent.add(topics.send(next.get()));
    }
    awaitVisible(sent);
  }

  void awaitVisible(List<CompletableFuture<Position>> sent) throws Exception {
    topics.flush();
    long start = System.nanoTime();
    for (CommitWatch watch : watches) {
      for (CompletableFuture<Position> event : sent) {
        while (watch.visibleAt(event.get()).isEmpty()) {
          process.requireAlive();
          if (System.nanoTime() - start > timeout.toNanos()) {
            throw new TimeoutException(
                event.get() + " was not committed within " + timeout.toSeconds() + " s");
          }
          Thread.sleep(CommitWatch.POLL_MILLIS);
        }
      }
    }
  }

  /** Stops as on Ctrl-C, so that the next run finds the project as a user would leave it. */
  void stop() throws IOException, InterruptedException {
    process.stop(timeout);
  }

  @Override
  public void close() {
    process.close();
    watches.forEach(CommitWatch::close);
    catalog.close();
  }
}
