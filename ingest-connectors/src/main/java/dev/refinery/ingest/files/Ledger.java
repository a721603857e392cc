package dev.refinery.ingest.files;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.hash.Hashing;
import dev.refinery.ingest.Journal;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.model.FileInput;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.schemas.Landing;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The last content landed under each name, and the only way to land more: a file's records and its
 * entry commit together. An entry's key is {@code SOURCE:NAME}, its value {@code SHA256 RECORDS
 * CONTENT SETTINGS}. After any Kafka error, close the ledger and open a new one, which learns what
 * committed.
 */
final class Ledger implements AutoCloseable {
  private static final Pattern ENTRY =
      Pattern.compile("([0-9a-f]{64}) ([0-9]{1,18})(?: ([0-9a-f]{64}) ([0-9a-f]{8}))?");
  private static final Duration EMBEDDED_TRANSACTION_MAX = Duration.ofHours(6);

  /**
   * A landed file. An earlier release's entry has an empty {@code content} and {@code settings}.
   *
   * @param sha256 of its bytes, which spares unzipping a file that is as it was
   * @param content the hash of its unzipped bytes
   * @param settings the hash of the source's settings for reading when the file was last seen
   */
  record Entry(String sha256, long records, String content, String settings) {
    static String settingsOf(FileInput input) {
      List<String> settings =
          List.of(
              String.valueOf(input.format()),
              String.valueOf(input.records()),
              String.valueOf(input.skip()),
              input.header().toString(),
              String.valueOf(input.delimiter()),
              String.valueOf(input.encoding()),
              input.nulls().toString());
      return Hashing.crc32().hashUnencodedChars(settings.toString()).toString();
    }
  }

  private final Journal journal;
  private final Map<String, Entry> committed = new HashMap<>();
  private final Map<String, Entry> pending = new HashMap<>();

  /** Settles the transaction that an earlier run left open, and only then reads the entries. */
  Ledger(Project project, KafkaCluster cluster) {
    boolean embedded = project.profiles().values().stream().allMatch(p -> p.kafka().isEmpty());
    Duration timeout = embedded ? EMBEDDED_TRANSACTION_MAX : Journal.CLUSTER_TRANSACTION_MAX;
    journal = Journal.open(Source.ledgerTopic(project.name()), cluster, timeout, this::apply);
  }

  private void apply(ConsumerRecord<String, String> record) {
    if (record.value() == null) {
      committed.remove(record.key());
    } else {
      committed.put(record.key(), parse(record));
    }
  }

  static Entry parse(ConsumerRecord<String, String> record) {
    Matcher entry = ENTRY.matcher(record.value());
    if (!entry.matches()) {
      throw RefineryException.failed(
          "Offset %d of topic %s is not the entry of a landed file. Rename the project, so that it has this topic to itself."
              .formatted(record.offset(), record.topic()));
    }
    return new Entry(
        entry.group(1),
        Long.parseLong(entry.group(2)),
        nullToEmpty(entry.group(3)),
        nullToEmpty(entry.group(4)));
  }

  Optional<Entry> find(Source source, String name) {
    return Optional.ofNullable(committed.get(key(source, name)));
  }

  void begin() {
    journal.begin();
  }

  /** One partition keeps the order of files and rows. */
  void addRecord(Source source, FileRecord read, Landing landing) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(source.topic(), 0, read.key(), read.value(), read.headers());
    landing.headers().forEach(record.headers()::add);
    journal.send(record);
  }

  void addEntry(Source source, String name, Entry entry) {
    String key = key(source, name);
    journal.put(
        key,
        entry.sha256() + " " + entry.records() + " " + entry.content() + " " + entry.settings());
    pending.put(key, entry);
  }

  /** Returns once {@code read_committed} readers can see the records. */
  void commit() {
    journal.commit();
    committed.putAll(pending);
    pending.clear();
  }

  void abort() {
    pending.clear();
    journal.abort();
  }

  static String key(Source source, String name) {
    return source.name() + ":" + name;
  }

  @Override
  public void close() {
    journal.close();
  }
}
