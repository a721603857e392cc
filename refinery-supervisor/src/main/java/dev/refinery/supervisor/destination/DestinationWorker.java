package dev.refinery.supervisor.destination;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.consumers.Destinations;
import dev.refinery.lake.Commit;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ReadClaims;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Printable;
import dev.refinery.model.RefineryException;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.supervisor.retry.Backoff;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.RunListener;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one destination at its job's newest commit. It has a thread of its own, so that a slow or
 * dead destination holds up no job and no other destination.
 */
final class DestinationWorker {

  private static final long POLL_MILLIS = 100;

  /** A destination may be emptied while no commit comes. */
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(30);

  /** A commit of another epoch may have other tables than these destinations follow. */
  record Assignment(Destinations destinations, String epoch) {}

  private record Delivered(Assignment assignment, Commit commit) {}

  private final String destination;
  private final TableName logName;
  private final JobSite site;
  private final RunListener listener;
  private final Thread thread;
  private final Backoff backoff = new Backoff();
  private final Stopwatch sinceDelivery = Stopwatch.createStarted();
  private volatile Assignment assignment;

  /** Ends a wait for the next commit. */
  private volatile CompletableFuture<Void> called = new CompletableFuture<>();

  private volatile boolean finishing;
  private volatile boolean abandoned;
  private volatile Optional<Throwable> lastFailure = Optional.empty();
  private List<String> undelivered = List.of();
  private @Nullable CommitLog log;
  private volatile @Nullable Delivered delivered;

  /** Unless the job follows, it makes one attempt and ends. */
  DestinationWorker(
      String destination,
      TableName log,
      Assignment assignment,
      JobSite site,
      RunListener listener) {
    this.destination = destination;
    this.logName = log;
    this.assignment = assignment;
    this.site = site;
    this.listener = listener;
    finishing = !site.follow();
    thread = new Thread(this::work, "Delivery to " + destination);
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  void take(Assignment next) {
    assignment = next;
    called.complete(null);
  }

  boolean follows(TableName other) {
    return logName.equals(other);
  }

  boolean hasDelivered(Predicate<Commit> commit) {
    Delivered last = delivered;
    return last != null && last.assignment().equals(assignment) && commit.test(last.commit());
  }

  boolean isAtWork() {
    return thread.isAlive();
  }

  /** Why its last attempt failed. */
  Optional<String> problem() {
    return lastFailure.map(failure -> sentence(failure, Failures.message(failure)));
  }

  Optional<String> problemWithoutRows() {
    return lastFailure.map(failure -> sentence(failure, Failures.withoutRows(failure)));
  }

  private String sentence(Throwable failure, String reason) {
    return (failure instanceof RefineryException ? "" : "Cannot deliver to " + destination + ": ")
        + reason
        + (reason.endsWith(".") ? "" : ".");
  }

  /** Lets it end after one more attempt. */
  void finish() {
    finishing = true;
    called.complete(null);
  }

  /** As safe as a kill: the next run goes on from what the destination has recorded. */
  void abandon() {
    abandoned = true;
    called.complete(null);
    thread.interrupt();
  }

  private void work() {
    for (called = new CompletableFuture<>(); !abandoned; called = new CompletableFuture<>()) {
      boolean last = finishing;
      if (last || backoff.isOver()) {
        attempt(last);
      }
      if (last) {
        return;
      }
      if (log == null || lastFailure.isPresent()) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(POLL_MILLIS));
      } else {
        CompletableFuture.anyOf(log.nextPoll(), called).join();
      }
    }
  }

  private void attempt(boolean last) {
    try {
      deliverNewest();
      if (lastFailure.isPresent()) {
        lastFailure = Optional.empty();
        listener.notice("Delivering to " + destination + " again.");
      }
      backoff.reset();
    } catch (RuntimeException | Error failure) {
      if (abandoned) {
        return;
      }
      listener.failure("The delivery to " + destination + " failed", failure);
      lastFailure = Optional.of(failure);
      if (!last) {
        listener.on(backoff.failed(problem().orElseThrow()));
      }
    }
  }

  private void deliverNewest() {
    if (log == null) {
      log = CommitLog.ensure(site.lake(), logName);
    }
    Assignment current = assignment;
    Commit commit =
        (finishing ? log.last() : log.polled())
            .filter(last -> last.epoch().equals(current.epoch()))
            .orElse(null);
    if (commit == null
        || (new Delivered(current, commit).equals(delivered)
            && sinceDelivery.elapsed().compareTo(LOOK_AGAIN) < 0)) {
      return;
    }
    // The job goes on meanwhile, and would expire the snapshots under a long delivery.
    CompletableFuture<Boolean> slow = new CompletableFuture<>();
    CompletableFuture<Void> claimed =
        slow.completeOnTimeout(
                true, site.housekeeping().snapshots().toMillis() / 2, TimeUnit.MILLISECONDS)
            .thenAccept(
                late -> {
                  if (late) {
                    claim(commit);
                  }
                });
    try {
      List<String> reported = undelivered;
      undelivered = current.destinations().run(site.lake(), commit);
      undelivered.stream()
          .filter(line -> !reported.contains(line))
          .forEach(line -> listener.advise(AdviceCode.UNDELIVERED_ROWS.of(Printable.of(line))));
    } finally {
      slow.complete(false);
      claimed.join();
    }
    delivered = new Delivered(current, commit);
    sinceDelivery.reset().start();
  }

  private void claim(Commit commit) {
    try {
      ReadClaims.announceDelivery(site.lake(), logName, destination, commit);
    } catch (RuntimeException e) {
      listener.failure("The snapshots that " + destination + " is reading may expire", e);
    }
  }
}
