package dev.refinery.supervisor;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import dev.refinery.consumers.Destinations;
import dev.refinery.consumers.PublishedTables;
import dev.refinery.consumers.kafka.TopicAccess;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Commit;
import dev.refinery.lake.TableName;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.workspace.Terminal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A run's couriers. They outlast the restarts of jobs, so a destination never has two. */
final class DestinationWorkers implements AutoCloseable {
  private static final Duration LAST_DELIVERY_LIMIT = Duration.ofSeconds(30);

  private final Terminal terminal;
  private final TopicAccess topics;
  private final Map<String, DestinationWorker> byDestination = new LinkedHashMap<>();

  DestinationWorkers(Terminal terminal, KafkaAccess kafka) {
    topics = new TopicAccess(kafka.properties(), kafka.registry());
    this.terminal = terminal;
  }

  /** Has each destination brought to the newest commit of this epoch in the log. */
  void serve(Destinations delivery, TableName log, String epoch, JobSite site) {
    delivery
        .byDestination()
        .forEach(
            (destination, single) -> {
              DestinationWorker.Order order = new DestinationWorker.Order(single, epoch);
              DestinationWorker worker = byDestination.get(destination);
              if (worker != null && worker.isAtWork()) {
                worker.take(order);
              } else {
                worker = new DestinationWorker(destination, log, order, site, terminal);
                byDestination.put(destination, worker);
                worker.start();
              }
            });
  }

  void serve(PublishedTables publication, TableName log, String epoch, JobSite site) {
    if (!publication.tables().isEmpty()) {
      serve(publication.delivery(topics), log, epoch, site);
    }
  }

  List<String> atWork() {
    return List.copyOf(Maps.filterValues(byDestination, DestinationWorker::isAtWork).keySet());
  }

  List<String> problems() {
    return byDestination.values().stream().flatMap(worker -> worker.problem().stream()).toList();
  }

  /** The problems of one log's destinations, without the values of rows. */
  List<String> channel(TableName log) {
    return of(log).flatMap(worker -> worker.notice().stream()).toList();
  }

  /** Whether each destination of this log has been brought to such a commit. */
  boolean haveDelivered(TableName log, Predicate<Commit> commit) {
    return of(log).allMatch(worker -> worker.hasDelivered(commit));
  }

  private Stream<DestinationWorker> of(TableName log) {
    return byDestination.values().stream().filter(worker -> worker.follows(log));
  }

  /** Delivers the last commits, where that is quick. */
  void finish() throws InterruptedException {
    byDestination.values().forEach(DestinationWorker::finish);
    Stopwatch waited = Stopwatch.createStarted();
    while (!atWork().isEmpty() && waited.elapsed().compareTo(LAST_DELIVERY_LIMIT) < 0) {
      Thread.sleep(Supervisor.POLL_MILLIS);
    }
    atWork().forEach(late -> terminal.say(late + " is behind. The next run brings it up to date."));
  }

  @Override
  public void close() {
    byDestination.values().forEach(DestinationWorker::abandon);
  }
}
