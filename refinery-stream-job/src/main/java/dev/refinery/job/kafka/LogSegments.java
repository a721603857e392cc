package dev.refinery.job.kafka;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.record.ControlRecordType;
import org.apache.kafka.common.record.FileRecords;
import org.apache.kafka.common.record.Record;
import org.apache.kafka.common.record.RecordBatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists a topic's committed records from the files of the embedded broker. So nobody has to start
 * that broker, which would keep a run from starting it, and it does not matter whether it runs.
 */
final class LogSegments {
  private static final Logger LOG = LoggerFactory.getLogger(LogSegments.class);

  private final Path folder;

  LogSegments(Path logFolder) {
    folder = logFolder;
  }

  void forEach(String topic, TopicRecords.Listener records) throws IOException {
    for (Path partitionFolder : list(folder, Pattern.quote(topic) + "-[0-9]+")) {
      int partition =
          Integer.parseInt(partitionFolder.getFileName().toString().substring(topic.length() + 1));
      String topicId = valueAfter("topic_id: ", partitionFolder.resolve("partition.metadata"), "");
      long start =
          Long.parseLong(
              valueAfter(
                  topic + " " + partition + " ",
                  folder.resolve("log-start-offset-checkpoint"),
                  "0"));
      Partition reader =
          new Partition(
              offset -> {
                if (offset >= start) {
                  records.accept(topicId, partition, offset);
                }
              });
      for (Path segment : list(partitionFolder, "[0-9]+\\.log")) {
        try {
          reader.read(segment);
        } catch (NoSuchFileException e) {
          LOG.info("The broker has just deleted {}", segment, e);
        }
      }
    }
  }

  /** Holds back a transaction's records until its marker. */
  private static final class Partition {
    private final LongConsumer committed;
    private final Map<Long, LongStream.Builder> openByProducer = new HashMap<>();

    Partition(LongConsumer committed) {
      this.committed = committed;
    }

    void read(Path segment) throws IOException {
      FileRecords file = FileRecords.open(segment.toFile(), false);
      try {
        file.batches().forEach(this::take);
      } finally {
        // Its close() would flush and trim the file.
        file.closeHandlers();
      }
    }

    private void take(RecordBatch batch) {
      for (Record record : batch) {
        if (batch.isControlBatch()) {
          LongStream.Builder open = openByProducer.remove(batch.producerId());
          if (open != null && ControlRecordType.parse(record.key()) == ControlRecordType.COMMIT) {
            open.build().forEach(committed);
          }
        } else if (batch.isTransactional()) {
          openByProducer
              .computeIfAbsent(batch.producerId(), unused -> LongStream.builder())
              .add(record.offset());
        } else {
          committed.accept(record.offset());
        }
      }
    }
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
