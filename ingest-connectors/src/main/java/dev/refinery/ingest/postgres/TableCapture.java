package dev.refinery.ingest.postgres;

import com.google.common.base.Stopwatch;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.PostgresInput;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies a table and its changes into a source's topic, which must exist (see {@link Topics}).
 * Whenever the log cannot say all that happened since the stored position, it sends a truncate and
 * a new snapshot. After any failure, close it and open another. Not for several threads at once.
 */
public final class TableCapture implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableCapture.class);
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(2);

  /** Kafka forgets a transactional id that stays idle for days. */
  private static final Duration IDLE_MAX = Duration.ofHours(1);

  private final Source source;
  private final List<String> projectSlots;
  private final KafkaCluster cluster;
  private final Positions positions;
  private final Database database;
  private final SystemCatalog catalog;
  private final Slot slot;
  private final Publication publication;
  private final Consumer<String> news;
  private final Consumer<Advice> advice;
  private final Stopwatch sinceCheck = Stopwatch.createStarted();
  private final Stopwatch sinceMark = Stopwatch.createStarted();

  private TableDefinition table;
  private Envelopes envelopes;
  private @Nullable ConnectorTask connector;
  private long mark;
  private boolean caughtUp;

  private TableCapture(
      Project project,
      Source source,
      KafkaCluster cluster,
      Positions positions,
      Database database,
      Consumer<String> news,
      Consumer<Advice> advice) {
    this.source = source;
    projectSlots =
        project.sources().stream()
            .flatMap(each -> Stream.ofNullable(each.postgres()))
            .map(PostgresInput::slot)
            .toList();
    this.cluster = cluster;
    this.positions = positions;
    this.database = database;
    this.news = news;
    this.advice = advice;
    catalog = new SystemCatalog(database);
    slot = new Slot(database);
    publication = new Publication(database, news, advice);
    catalog.checkServer();
    table = describe();
    envelopes = new Envelopes(source.topic(), table, database);
  }

  /**
   * Checks the server and the table, and changes only a {@link Publication} that harms its writers.
   *
   * @param news takes sentences for the user
   * @param storedKey takes the key of the topic's records, even if the database is away
   */
  public static TableCapture open(
      Project project,
      Source source,
      Map<String, String> kafka,
      Consumer<String> news,
      Consumer<Advice> advice,
      Consumer<List<String>> storedKey) {
    KafkaCluster cluster = new KafkaCluster(kafka);
    Positions positions = null;
    Database database = null;
    try {
      // First, as a killed run's transaction holds up the topic even while the database is away.
      positions = new Positions(project, source, cluster);
      storedKey.accept(positions.key());
      database = new Database(source);
      return new TableCapture(project, source, cluster, positions, database, news, advice);
    } catch (RuntimeException e) {
      Optional.ofNullable(positions).ifPresent(Positions::close);
      Optional.ofNullable(database).ifPresent(Database::close);
      throw e instanceof KafkaException ? cluster.failure(action(source), e) : e;
    }
  }

  /** Makes the source's next capture start with a snapshot. None may be open. */
  public static void forgetPosition(Project project, Source source, Map<String, String> kafka) {
    KafkaCluster cluster = new KafkaCluster(kafka);
    try (Positions positions = new Positions(project, source, cluster)) {
      positions.forgetPosition();
    } catch (KafkaException e) {
      throw cluster.failure(action(source), e);
    }
  }

  /** The table's primary key. */
  public List<String> key() {
    return table.key();
  }

  /** Whether Kafka has all that the database had committed at the first {@link #poll}. */
  public boolean isCaughtUp() {
    return caughtUp;
  }

  /** How many records this has committed to the topic. */
  public long records() {
    return positions.records();
  }

  /** Also counts the records that wait for their commit. */
  public long recordsRead() {
    return positions.records() + positions.pendingRecords();
  }

  /** Moves what has come, or waits a moment for it. */
  public void poll() throws InterruptedException {
    try {
      if (connector == null) {
        start();
      } else {
        advance(connector);
      }
    } catch (KafkaException e) {
      throw cluster.failure(action(source), e);
    } catch (RefineryException e) {
      // DDL can break a query of the table, and then a new snapshot is due anyway.
      if (e.mayPass() || connector == null || isSameTable()) {
        throw e;
      }
    }
  }

  private void start() {
    positions.abort();
    slot.requireFree();
    table = describe();
    slot.idleFor(table).stream()
        .filter(idle -> !projectSlots.contains(idle))
        .forEach(idle -> advice.accept(PostgresInput.retirement(idle, database.input().address())));
    if (table.publication().isEmpty()) {
      publication.create(table);
      table = describe();
    }
    envelopes = new Envelopes(source.topic(), table, database);
    Optional<String> reason = reasonForSnapshot();
    if (reason.isPresent()) {
      news.accept("Taking a snapshot for %s: %s.".formatted(source.name(), reason.get()));
      table.columns().stream()
          .filter(TableDefinition.Column::generated)
          .map(c -> "Leaving out the generated column %s. Compute it in SQL.".formatted(c.name()))
          .map(AdviceCode.GENERATED_COLUMN::of)
          .forEach(advice);
      positions.forgetPosition();
      // Only a new slot comes with a snapshot that ends exactly where its changes begin.
      slot.drop();
    }
    connector = new ConnectorTask(database, table, positions.position());
    if (reason.isPresent()) {
      positions.send(envelopes.truncate());
    }
    mark();
  }

  private Optional<String> reasonForSnapshot() {
    OptionalLong position = positions.position();
    if (position.isEmpty()) {
      return Optional.of("its topic has no whole one");
    } else if (!publication.continues(positions.table(), table)) {
      return Optional.of("the table or its publication was altered or replaced");
    }
    return slot.hasAllAfter(position.getAsLong())
        ? Optional.empty()
        : Optional.of("its slot no longer has every change");
  }

  private void advance(ConnectorTask running) throws InterruptedException {
    List<SourceRecord> batch = running.poll();
    boolean checkIsDue = sinceCheck.elapsed().compareTo(CHECK_INTERVAL) > 0;
    // Looked up after the batch was read, the definition is at least as new as its changes.
    if ((checkIsDue || !batch.isEmpty()) && !isSameTable()) {
      return;
    }
    int lastEnd = batch.size() - 1;
    while (lastEnd >= 0 && ConnectorTask.transactionEnd(batch.get(lastEnd)).isEmpty()) {
      lastEnd--;
    }
    for (int i = 0; i < batch.size(); i++) {
      running.change(batch.get(i)).map(envelopes::change).ifPresent(positions::send);
      if (i == lastEnd) {
        long position = ConnectorTask.transactionEnd(batch.get(i)).orElseThrow();
        positions.commit(position, table);
        running.confirm(position);
        caughtUp |= position >= mark;
      }
    }
    positions.commitIfOld();
    if (checkIsDue) {
      sinceCheck.reset().start();
      markIfNeeded();
    }
  }

  /** Takes up a definition that the log accounts for, and otherwise stops the connector. */
  private boolean isSameTable() {
    TableDefinition now = describe();
    if (!publication.continues(table, now)) {
      stop();
      return false;
    }
    if (!now.equals(table)) {
      table = now;
      envelopes = new Envelopes(source.topic(), table, database);
    }
    return true;
  }

  private TableDefinition describe() {
    publication.spareWriters(catalog::publicationVersion);
    TableDefinition found = catalog.describe();
    if (source.keyed() && !folded(source.key()).equals(folded(found.key()))) {
      throw RefineryException.invalid(
          source.place(),
          "the \"key\" of source \"%s\" is not its table's primary key, %s. Leave it out."
              .formatted(source.name(), found.key()));
    }
    return found;
  }

  private static Set<String> folded(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
  }

  /** Writes to other tables and databases bring no position to confirm; a mark does. */
  private void markIfNeeded() {
    if (positions.position().orElse(-1) >= mark
        && (slot.holdsLogBack() || sinceMark.elapsed().compareTo(IDLE_MAX) > 0)) {
      mark();
    }
  }

  private void mark() {
    mark = slot.mark();
    sinceMark.reset().start();
  }

  private void stop() {
    if (connector != null) {
      connector.close();
      connector = null;
    }
  }

  private static String action(Source source) {
    return "capture changes in topic " + source.topic();
  }

  @Override
  public void close() {
    boolean started = connector != null;
    stop();
    positions.close();
    try (database) {
      if (started) {
        positions.position().ifPresent(slot::confirm);
      }
    } catch (RefineryException e) {
      LOG.warn("The slot keeps its log until the next run", e);
    }
  }
}
