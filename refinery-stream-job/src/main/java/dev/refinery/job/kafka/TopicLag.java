package dev.refinery.job.kafka;

import com.google.common.base.Stopwatch;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.model.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The records in a source's topic that its tables do not cover yet.
 *
 * @param exact if not, offsets stand in for most records, and markers and aborted ones count too
 * @param oldest the earliest timestamp of a partition's next record
 * @param gaps a sentence for each range that Kafka lost before it was read
 */
public record TopicLag(long records, boolean exact, @Nullable Instant oldest, List<String> gaps) {
  public static final TopicLag NONE = new TopicLag(0, true, null, List.of());

  public TopicLag withGaps(List<Gap> more) {
    return new TopicLag(
        records,
        exact,
        oldest,
        Stream.concat(gaps.stream(), more.stream().map(Gap::describe)).toList());
  }

  /**
   * Asks Kafka, and gives up once it has been silent for {@code patience}.
   *
   * @param countedMax of each partition, no more records than this are fetched
   */
  public static TopicLag of(
      KafkaAccess kafka, Source source, Offsets read, int countedMax, Duration patience) {
    TopicExtent extent;
    try (TopicInspector topics = new TopicInspector(kafka)) {
      if (!topics.exists(source.topic())) {
        return withoutTopic(source, read);
      }
      extent = topics.extent(source, read);
    }
    Map<Integer, LongSummaryStatistics> timestamps = new HashMap<>();
    long uncounted =
        extent.start().covers(extent.end())
            ? 0
            : count(kafka, extent, countedMax, patience, timestamps);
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
      int countedMax,
      Duration patience,
      Map<Integer, LongSummaryStatistics> timestamps) {
    String source = extent.end().partitions().get(0).source();
    Set<Integer> held = new HashSet<>();
    Fetched.Records note =
        (record, offset, highest) -> {
          LongSummaryStatistics seen =
              timestamps.computeIfAbsent(record.partition(), unused -> new LongSummaryStatistics());
          if (seen.getCount() == countedMax
              || offset >= extent.end().next(source, record.partition())) {
            held.add(record.partition());
            throw new Fetched.HoldBack();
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

  /** The lag of a source whose topic does not exist. */
  public static TopicLag withoutTopic(Source source, Offsets read) {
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
