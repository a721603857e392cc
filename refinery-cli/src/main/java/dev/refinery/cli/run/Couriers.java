package dev.refinery.cli.run;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import dev.refinery.cli.Terminal;
import dev.refinery.consumers.Delivery;
import dev.refinery.consumers.Publication;
import dev.refinery.consumers.kafka.TopicAccess;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Commit;
import dev.refinery.lake.TableName;
import dev.refinery.lake.commit.JobSite;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A run's couriers. They outlast the restarts of jobs, so a destination never has two. */
final class Couriers implements AutoCloseable {
  private static final Duration LAST_DELIVERY_LIMIT = Duration.ofSeconds(30);

  private final Terminal terminal;
  private final TopicAccess topics;
  private final Map<String, Courier> byDestination = new LinkedHashMap<>();

  Couriers(Terminal terminal, KafkaAccess kafka) {
    topics = new TopicAccess(kafka.properties(), kafka.registry());
    this.terminal = terminal;
  }

  /** Has each destination brought to the newest commit of this epoch in the log. */
  void serve(Delivery delivery, TableName log, String epoch, JobSite site) {
    delivery
        .byDestination()
        .forEach(
            (destination, single) -> {
              Courier.Order order = new Courier.Order(single, epoch);
              Courier courier = byDestination.get(destination);
              if (courier != null && courier.isAtWork()) {
                courier.take(order);
              } else {
                courier = new Courier(destination, log, order, site, terminal);
                byDestination.put(destination, courier);
                courier.start();
              }
            });
  }

  void serve(Publication publication, TableName log, String epoch, JobSite site) {
    if (!publication.tables().isEmpty()) {
      serve(publication.delivery(topics), log, epoch, site);
    }
  }

  List<String> atWork() {
    return List.copyOf(Maps.filterValues(byDestination, Courier::isAtWork).keySet());
  }

  List<String> problems() {
    return byDestination.values().stream().flatMap(courier -> courier.problem().stream()).toList();
  }

  /** The problems of one log's destinations, without the values of rows. */
  List<String> notices(TableName log) {
    return of(log).flatMap(courier -> courier.notice().stream()).toList();
  }

  /** Whether each destination of this log has been brought to such a commit. */
  boolean haveDelivered(TableName log, Predicate<Commit> commit) {
    return of(log).allMatch(courier -> courier.hasDelivered(commit));
  }

  private Stream<Courier> of(TableName log) {
    return byDestination.values().stream().filter(courier -> courier.follows(log));
  }

  /** Delivers the last commits, where that is quick. */
  void finish() throws InterruptedException {
    byDestination.values().forEach(Courier::finish);
    Stopwatch waited = Stopwatch.createStarted();
    while (!atWork().isEmpty() && waited.elapsed().compareTo(LAST_DELIVERY_LIMIT) < 0) {
      Thread.sleep(Run.POLL_MILLIS);
    }
    atWork().forEach(late -> terminal.say(late + " is behind. The next run brings it up to date."));
  }

  @Override
  public void close() {
    byDestination.values().forEach(Courier::abandon);
  }
}
