package dev.refinery.job.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Streams;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.model.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.record.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * The records in a source's topic that its tables do not cover yet.
 *
 * @param exact if not, offsets stand in for most records, and markers and aborted ones count too
 * @param oldest the earliest timestamp of a partition's next record
 * @param gaps a sentence for each range that Kafka lost before it was read
 */
public record TopicLag(long records, boolean exact, @Nullable Instant oldest, List<String> gaps) {
  /** Of each partition, no more records than this are fetched. */
  private static final int COUNTED_MAX = 1000;

  private record Batch(long records, long timestamp) {}

  public TopicLag withGaps(List<Gap> more) {
    return new TopicLag(
        records,
        exact,
        oldest,
        Stream.concat(gaps.stream(), more.stream().map(Gap::describe)).toList());
  }

  /** Asks a cluster, and gives up once it has been silent for {@code patience}. */
  public static TopicLag inCluster(
      KafkaAccess kafka, Source source, Offsets read, Duration patience) {
    TopicExtent extent;
    try (TopicInspector topics = new TopicInspector(kafka)) {
      if (!topics.exists(source.topic())) {
        return withoutTopic(source, read);
      }
      extent = topics.extent(source, read);
    }
    Map<Integer, LongSummaryStatistics> timestamps = new HashMap<>();
    long uncounted =
        extent.start().covers(extent.end()) ? 0 : count(kafka, extent, patience, timestamps);
    LongSummaryStatistics all = new LongSummaryStatistics();
    timestamps.values().forEach(all::combine);
    return new TopicLag(
        all.getCount() + uncounted,
        uncounted == 0,
        all.getCount() == 0 ? null : Instant.ofEpochMilli(all.getMin()),
        extent.gaps().stream().map(Gap::describe).toList());
  }

  /** Notes the first records of each partition, and returns how many offsets follow them. */
  private static long count(
      KafkaAccess kafka,
      TopicExtent extent,
      Duration patience,
      Map<Integer, LongSummaryStatistics> timestamps) {
    String source = extent.end().partitions().get(0).source();
    Set<Integer> held = new HashSet<>();
    TopicReader.Records note =
        (record, offset, highest) -> {
          LongSummaryStatistics seen =
              timestamps.computeIfAbsent(record.partition(), unused -> new LongSummaryStatistics());
          if (seen.getCount() == COUNTED_MAX
              || offset >= extent.end().next(source, record.partition())) {
            held.add(record.partition());
            throw new TopicReader.HoldBack();
          }
          seen.accept(record.timestamp());
        };
    try (TopicReader reader = new TopicReader(kafka)) {
      extent.start().partitions().forEach(reader::add);
      ToLongFunction<PartitionOffset> left =
          at -> Math.max(0, extent.end().next(source, at.partition()) - at.nextOffset());
      Stopwatch silence = Stopwatch.createStarted();
      while (reader.positions().partitions().stream()
          .anyMatch(at -> left.applyAsLong(at) > 0 && !held.contains(at.partition()))) {
        if (reader.poll(note)) {
          silence.reset().start();
        } else if (silence.elapsed().compareTo(patience) > 0) {
          throw new TimeoutException("No records came for " + source);
        }
      }
      return reader.positions().partitions().stream().mapToLong(left).sum();
    }
  }

  /** The same for the embedded broker, from the headers of the batches in its files. */
  public static TopicLag inFolder(Path logFolder, Source source, Offsets read) throws IOException {
    List<LogSegments.Partition> partitions = new LogSegments(logFolder).partitions(source.topic());
    if (partitions.isEmpty()) {
      return withoutTopic(source, read);
    }
    List<Batch> batches = new ArrayList<>();
    List<String> gaps = new ArrayList<>();
    for (LogSegments.Partition partition : partitions) {
      Optional<PartitionOffset> committed = read.find(source.name(), partition.number());
      // The broker notes a new topic's id a moment after it has made the folder.
      String id =
          partition.topicId().isEmpty()
              ? committed.map(PartitionOffset::topicId).orElse("")
              : partition.topicId();
      PartitionOffset first =
          PartitionOffset.unread(source, id, partition.number(), partition.start());
      PartitionOffset known = committed.orElse(first);
      Optional<Gap> gap = TopicInspector.gap(known, first, Long.MAX_VALUE);
      gap.map(Gap::describe).ifPresent(gaps::add);
      long from = gap.isPresent() ? partition.start() : known.nextInKafka();
      partition.read(
          from, batch -> new Batch(recordsFrom(from, batch), batch.maxTimestamp()), batches::add);
    }
    return new TopicLag(
        batches.stream().mapToLong(Batch::records).sum(),
        true,
        batches.stream()
            .map(Batch::timestamp)
            .min(Long::compare)
            .map(Instant::ofEpochMilli)
            .orElse(null),
        gaps);
  }

  private static long recordsFrom(long offset, RecordBatch batch) {
    return batch.baseOffset() >= offset
        ? requireNonNull(batch.countOrNull()).longValue()
        : Streams.stream(batch).filter(record -> record.offset() >= offset).count();
  }

  private static TopicLag withoutTopic(Source source, Offsets read) {
    boolean wasRead =
        read.of(source.name()).partitions().stream()
            .anyMatch(at -> at.topic().equals(source.topic()));
    return new TopicLag(
        0,
        true,
        null,
        wasRead
            ? List.of("source %s: its topic %s is gone".formatted(source.name(), source.topic()))
            : List.of());
  }
}
