package dev.refinery.job.kafka;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.ControlRecordType;
import org.apache.kafka.common.record.FileRecords;
import org.apache.kafka.common.record.Record;
import org.apache.kafka.common.record.RecordBatch;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists a topic's committed records from the files of the embedded broker. So nobody has to start
 * that broker, which would keep a run from starting it, and it does not matter whether it runs.
 */
public final class LogSegments {
  private static final Logger LOG = LoggerFactory.getLogger(LogSegments.class);

  private static final String SEGMENT = "[0-9]+\\.log";

  private final Path folder;

  /** One partition, whose first record that has not been deleted is at {@code start}. */
  record Partition(Path folder, int number, String topicId, long start) {
    /** Digests each batch that reaches {@code from}, and passes on those that were committed. */
    <T> void read(long from, Function<RecordBatch, T> digest, Consumer<T> committed)
        throws IOException {
      Transactions<T> transactions = new Transactions<>(digest, committed);
      List<Path> segments = list(folder, SEGMENT);
      for (int i = 0; i < segments.size(); i++) {
        if (i + 1 == segments.size() || firstOffset(segments.get(i + 1)) > from) {
          try {
            transactions.read(segments.get(i), from);
          } catch (NoSuchFileException e) {
            LOG.info("The broker has just deleted {}", segments.get(i), e);
          }
        }
      }
    }
  }

  public LogSegments(Path logFolder) {
    folder = logFolder;
  }

  /** Empty for a topic that does not exist. */
  List<Partition> partitions(String topic) throws IOException {
    List<Partition> partitions = new ArrayList<>();
    for (Path path : list(folder, Pattern.quote(topic) + "-[0-9]+")) {
      int number = Integer.parseInt(path.getFileName().toString().substring(topic.length() + 1));
      String topicId = valueAfter("topic_id: ", path.resolve("partition.metadata"), "");
      long start = checkpoint("log-start-offset-checkpoint", topic, number);
      partitions.add(new Partition(path, number, topicId, start));
    }
    return partitions;
  }

  void forEach(String topic, TopicRecords.Listener records) throws IOException {
    for (Partition partition : partitions(topic)) {
      partition.read(
          partition.start(),
          batch -> Streams.stream(batch).mapToLong(Record::offset).toArray(),
          offsets ->
              LongStream.of(offsets)
                  .filter(offset -> offset >= partition.start())
                  .forEach(
                      offset -> records.accept(partition.topicId(), partition.number(), offset)));
    }
  }

  /** The offset before which the cleaner has compacted a partition. */
  long cleanedTo(String topic, int partition) throws IOException {
    return checkpoint("cleaner-offset-checkpoint", topic, partition);
  }

  private long checkpoint(String file, String topic, int partition) throws IOException {
    return Long.parseLong(valueAfter(topic + " " + partition + " ", folder.resolve(file), "0"));
  }

  /** Gives the whole records of a small topic of text. */
  public void forEachText(String topic, Consumer<ConsumerRecord<String, String>> records)
      throws IOException {
    for (Partition partition : partitions(topic)) {
      partition.read(
          partition.start(),
          batch -> Streams.stream(batch).map(each -> text(topic, partition, each)).toList(),
          texts -> texts.forEach(records));
    }
  }

  private static ConsumerRecord<String, String> text(
      String topic, Partition partition, Record record) {
    return new ConsumerRecord<>(
        topic,
        partition.number(),
        record.offset(),
        record.timestamp(),
        TimestampType.CREATE_TIME,
        record.keySize(),
        record.valueSize(),
        record.hasKey() ? Utils.utf8(record.key()) : null,
        record.hasValue() ? Utils.utf8(record.value()) : null,
        new RecordHeaders(),
        Optional.empty());
  }

  /** Holds back a transaction's batches until its marker. */
  private static final class Transactions<T> {
    private final Function<RecordBatch, T> digest;
    private final Consumer<T> committed;
    private final ListMultimap<Long, T> openByProducer = ArrayListMultimap.create();

    Transactions(Function<RecordBatch, T> digest, Consumer<T> committed) {
      this.digest = digest;
      this.committed = committed;
    }

    void read(Path segment, long from) throws IOException {
      FileRecords file = FileRecords.open(segment.toFile(), false);
      try {
        Streams.stream(file.batches())
            .filter(batch -> batch.lastOffset() >= from)
            .forEach(this::take);
      } finally {
        // Its close() would flush and trim the file.
        file.closeHandlers();
      }
    }

    private void take(RecordBatch batch) {
      if (batch.isControlBatch()) {
        for (Record marker : batch) {
          List<T> open = openByProducer.removeAll(batch.producerId());
          if (ControlRecordType.parse(marker.key()) == ControlRecordType.COMMIT) {
            open.forEach(committed);
          }
        }
      } else if (batch.isTransactional()) {
        openByProducer.put(batch.producerId(), digest.apply(batch));
      } else {
        committed.accept(digest.apply(batch));
      }
    }
  }

  private static long firstOffset(Path segment) {
    return Long.parseLong(MoreFiles.getNameWithoutExtension(segment));
  }

  private static List<Path> list(Path folder, String names) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.list(folder)) {
      return paths.filter(path -> path.getFileName().toString().matches(names)).sorted().toList();
    }
  }

  private static String valueAfter(String prefix, Path file, String otherwise) throws IOException {
    return (Files.exists(file) ? Files.readAllLines(file) : List.<String>of())
        .stream()
            .filter(line -> line.startsWith(prefix))
            .map(line -> line.substring(prefix.length()))
            .findFirst()
            .orElse(otherwise);
  }
}
