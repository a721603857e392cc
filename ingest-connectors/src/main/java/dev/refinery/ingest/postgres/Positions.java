package dev.refinery.ingest.postgres;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.refinery.ingest.Journal;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A source's way into Kafka. Its records commit together with the position in the database's log
 * that they reach, and with the table's definition at that time.
 */
final class Positions implements AutoCloseable {
  private static final String POSITION = "position";
  private static final String TABLE = "table";
  private static final String TOPIC_ID = "topic-id";
  private static final Duration TRANSACTION_AGE_MAX = Journal.CLUSTER_TRANSACTION_MAX.dividedBy(3);

  private final String topicId;
  private final Map<String, @Nullable String> entries = new HashMap<>();
  private final Map<String, @Nullable String> uncommitted = new HashMap<>();
  private final Journal journal;

  /** Runs while a transaction is open. */
  private final Stopwatch transaction = Stopwatch.createUnstarted();

  private long pending;
  private long records;

  Positions(Project project, Source source, KafkaCluster cluster) {
    journal =
        Journal.open(
            KafkaNames.positionsTopic(project.name(), source.name()),
            cluster,
            Journal.CLUSTER_TRANSACTION_MAX,
            entry -> entries.put(entry.key(), entry.value()));
    try {
      topicId = journal.topicId(source.topic());
    } catch (RuntimeException e) {
      journal.close();
      throw e;
    }
  }

  /** Empty until the source's topic has a whole snapshot. */
  OptionalLong position() {
    String position = entries.get(POSITION);
    return position == null || !topicId.equals(entries.get(TOPIC_ID))
        ? OptionalLong.empty()
        : OptionalLong.of(Long.parseLong(position));
  }

  /** The table's definition at the position, which must exist. */
  TableDefinition table() {
    return SystemCatalog.parse(requireNonNull(entries.get(TABLE)), TableDefinition.class);
  }

  /** The key of the records that were last committed; empty before the first. */
  List<String> key() {
    return entries.get(TABLE) == null ? List.of() : table().key();
  }

  /** How many records this has committed. */
  long records() {
    return records;
  }

  long pendingRecords() {
    return pending;
  }

  void send(ProducerRecord<byte[], byte[]> record) {
    begin();
    journal.send(record);
    pending++;
  }

  void commit(long position, TableDefinition table) {
    put(TOPIC_ID, topicId);
    put(TABLE, SystemCatalog.json(table));
    put(POSITION, Long.toString(position));
    commit();
  }

  /**
   * Commits a part of a very long snapshot or transaction, before Kafka would give it up. The
   * position stays, so a restart sends that part again, to the same end.
   */
  void commitIfOld() {
    if (transaction.elapsed().compareTo(TRANSACTION_AGE_MAX) > 0) {
      commit();
    }
  }

  /** Takes back what is not committed. */
  void abort() {
    if (transaction.isRunning()) {
      journal.abort();
      transaction.reset();
      pending = 0;
    }
  }

  void forgetPosition() {
    put(POSITION, null);
    commit();
  }

  private void put(String key, @Nullable String value) {
    if (!Objects.equals(entries.get(key), value)) {
      begin();
      journal.put(key, value);
      uncommitted.put(key, value);
    }
  }

  private void begin() {
    if (!transaction.isRunning()) {
      journal.begin();
      transaction.start();
    }
  }

  private void commit() {
    if (transaction.isRunning()) {
      journal.commit();
      transaction.reset();
      entries.putAll(uncommitted);
      uncommitted.clear();
      records += pending;
      pending = 0;
    }
  }

  @Override
  public void close() {
    journal.close();
  }
}
