package dev.refinery.ingest.landing;

import dev.refinery.ingest.Journal;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import dev.refinery.schemas.record.LandingHeaders;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/**
 * The last content landed under each name, and the only way to land more: a file's records and its
 * {@link LedgerEntry} commit together, under the key {@code SOURCE:NAME}. After any Kafka error,
 * close the ledger and open a new one, which learns what committed.
 */
final class Ledger implements AutoCloseable {
  private static final Duration EMBEDDED_TRANSACTION_MAX = Duration.ofHours(6);

  private final Journal journal;
  private final Map<String, LedgerEntry> committed = new HashMap<>();
  private final Map<String, LedgerEntry> pending = new HashMap<>();
  private long commits;

  /** Settles the transaction that an earlier run left open, and only then reads the entries. */
  Ledger(Project project, KafkaCluster cluster) {
    boolean embedded = project.profiles().values().stream().allMatch(p -> p.kafka().isEmpty());
    Duration timeout = embedded ? EMBEDDED_TRANSACTION_MAX : Journal.CLUSTER_TRANSACTION_MAX;
    journal = Journal.open(KafkaNames.ledgerTopic(project.name()), cluster, timeout, this::apply);
  }

  private void apply(ConsumerRecord<String, String> record) {
    if (record.value() == null) {
      committed.remove(record.key());
    } else {
      committed.put(record.key(), parse(record));
    }
  }

  static LedgerEntry parse(ConsumerRecord<String, String> record) {
    return LedgerEntry.parse(record.value())
        .orElseThrow(
            () ->
                RefineryException.failed(
                    "Offset %d of topic %s is not the entry of a landed file. Rename the project, so that it has this topic to itself."
                        .formatted(record.offset(), record.topic())));
  }

  /** The source's committed entries, by name. */
  Map<String, LedgerEntry> of(Source source) {
    return ofSource(committed, source);
  }

  /** Picks the source's values from those of all {@link #key keys}, and gives them by name. */
  static <T> Map<String, T> ofSource(Map<String, T> byKey, Source source) {
    String prefix = key(source, "");
    Map<String, T> byName = new HashMap<>();
    byKey.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            byName.put(key.substring(prefix.length()), value);
          }
        });
    return byName;
  }

  void begin() {
    journal.begin();
  }

  /** One partition keeps the order of files and rows. */
  void addRecord(Source source, FileRecord read, LandingHeaders landing, List<Header> more) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(source.topic(), 0, read.key(), read.value(), read.headers());
    landing.headers().forEach(record.headers()::add);
    more.forEach(record.headers()::add);
    journal.send(record);
  }

  void addEntry(Source source, String name, LedgerEntry entry) {
    String key = key(source, name);
    journal.put(key, entry.text());
    pending.put(key, entry);
  }

  /** Returns once {@code read_committed} readers can see the records. */
  void commit() {
    journal.commit();
    committed.putAll(pending);
    pending.clear();
    commits++;
  }

  long commits() {
    return commits;
  }

  void abort() {
    pending.clear();
    journal.abort();
  }

  static String key(Source source, String name) {
    return Journal.fileKey(source.name(), name);
  }

  @Override
  public void close() {
    journal.close();
  }
}
