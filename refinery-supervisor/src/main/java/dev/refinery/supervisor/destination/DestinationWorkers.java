package dev.refinery.supervisor.destination;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import dev.refinery.consumers.Destinations;
import dev.refinery.consumers.PublishedTables;
import dev.refinery.consumers.kafka.TopicAccess;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Commit;
import dev.refinery.lake.TableName;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.workspace.RunListener;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A run's destination workers. They outlast the restarts of jobs, so a destination never has two.
 */
public final class DestinationWorkers implements AutoCloseable {
  private static final Duration LAST_DELIVERY_LIMIT = Duration.ofSeconds(30);
  private static final long POLL_MILLIS = 50;

  private final RunListener listener;
  private final TopicAccess topics;
  private final Map<String, DestinationWorker> byDestination = new LinkedHashMap<>();

  public DestinationWorkers(RunListener listener, KafkaAccess kafka) {
    topics = new TopicAccess(kafka.properties(), kafka.registry());
    this.listener = listener;
  }

  /** Has each destination brought to the newest commit of this epoch in the log. */
  public void serve(Destinations destinations, TableName log, String epoch, JobSite site) {
    destinations
        .byDestination()
        .forEach(
            (destination, single) -> {
              DestinationWorker.Assignment assignment =
                  new DestinationWorker.Assignment(single, epoch);
              DestinationWorker worker = byDestination.get(destination);
              if (worker != null && worker.isAtWork()) {
                worker.take(assignment);
              } else {
                worker = new DestinationWorker(destination, log, assignment, site, listener);
                byDestination.put(destination, worker);
                worker.start();
              }
            });
  }

  public void serve(PublishedTables published, TableName log, String epoch, JobSite site) {
    if (!published.tables().isEmpty()) {
      serve(published.destination(topics), log, epoch, site);
    }
  }

  public List<String> atWork() {
    return List.copyOf(Maps.filterValues(byDestination, DestinationWorker::isAtWork).keySet());
  }

  public List<String> problems() {
    return byDestination.values().stream().flatMap(worker -> worker.problem().stream()).toList();
  }

  /** The problems of one log's destinations, which anyone may read. */
  public List<String> problemsWithoutRows(TableName log) {
    return of(log).flatMap(worker -> worker.problemWithoutRows().stream()).toList();
  }

  /** Whether each destination of this log has been brought to such a commit. */
  public boolean haveDelivered(TableName log, Predicate<Commit> commit) {
    return of(log).allMatch(worker -> worker.hasDelivered(commit));
  }

  private Stream<DestinationWorker> of(TableName log) {
    return byDestination.values().stream().filter(worker -> worker.follows(log));
  }

  /** Delivers the last commits, where that is quick. */
  public void finish() throws InterruptedException {
    byDestination.values().forEach(DestinationWorker::finish);
    Stopwatch waited = Stopwatch.createStarted();
    while (!atWork().isEmpty() && waited.elapsed().compareTo(LAST_DELIVERY_LIMIT) < 0) {
      Thread.sleep(POLL_MILLIS);
    }
    atWork()
        .forEach(late -> listener.notice(late + " is behind. The next run brings it up to date."));
  }

  @Override
  public void close() {
    byDestination.values().forEach(DestinationWorker::abandon);
  }
}
