package dev.refinery.job.kafka;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.lake.Lake;
import dev.refinery.lake.OffsetSet;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tombstones that compaction took from a source's topic before they were read.
 *
 * <p>Offsets cannot tell: a superseded record or a transaction's marker leaves the same hole. But
 * compaction keeps the last record of each key, so a row whose key has no record left was deleted.
 */
public final class LostDeletes {
  private static final List<String> POSITION =
      List.of(PositionColumns.PARTITION, PositionColumns.OFFSET);

  private final Lake lake;
  private final String project;
  private final Source source;
  private final Offsets read;

  /** A record of the topic, at the offset that it has in the tables. */
  private record Entry(Key key, long offset) {}

  private record Key(int partition, ByteBuffer bytes) {
    static Key of(int partition, byte @Nullable [] key) {
      return new Key(partition, ByteBuffer.wrap(key == null ? new byte[0] : key));
    }
  }

  /**
   * A partition to look into.
   *
   * @param first its first offset that retention has not deleted
   * @param doubtful whether a row counts too if its key cannot be traced
   */
  private record Suspect(PartitionOffset read, long first, boolean doubtful) {}

  /** Gives all the records of the topic. */
  private interface Scan {
    void run(Consumer<Entry> records);
  }

  /** {@code read} is how far the source's tables have got. */
  public LostDeletes(Lake lake, String project, Source source, Offsets read) {
    this.lake = lake;
    this.project = project;
    this.source = source;
    this.read = read.of(source.name());
  }

  /**
   * Asks Kafka. It reads the whole topic only if a tombstone can have gone from the offsets that
   * are still to be read, or if {@code thorough}.
   */
  public List<Gap> find(KafkaAccess kafka, boolean thorough) {
    if (!source.keyed() || read.records() == 0) {
      return List.of();
    }
    Cleaning cleaning;
    TopicExtent whole;
    TopicExtent unread;
    try (TopicInspector topics = new TopicInspector(kafka)) {
      cleaning = topics.exists(source.topic()) ? topics.cleaning(source.topic()) : null;
      if (cleaning == null || !cleaning.compacts()) {
        return List.of();
      }
      whole = topics.extent(source, Offsets.NONE);
      unread = topics.extent(source, read);
    }
    Instant now = Instant.now();
    Predicate<Long> isRecent =
        millis ->
            millis > now.minus(cleaning.safeLag()).toEpochMilli() && millis <= now.toEpochMilli();
    Map<Integer, Long> holes =
        read.partitions().stream().allMatch(at -> isRecent.test(at.maxTimestamp()))
            ? Map.of()
            : firstHoles(kafka, unread);
    Map<Integer, Suspect> suspects = new TreeMap<>();
    for (PartitionOffset at : read.partitions()) {
      Long hole = holes.get(at.partition());
      if ((thorough || (hole != null && !isRecent.test(hole)))
          && unread.gaps().stream().noneMatch(gap -> gap.resumed().partition() == at.partition())) {
        boolean late =
            hole != null && hole < now.toEpochMilli() - cleaning.deleteRetention().toMillis();
        long first = whole.start().next(source.name(), at.partition()) + at.shift();
        suspects.put(at.partition(), new Suspect(at, first, late));
      }
    }
    return gapsIn(
        suspects,
        records ->
            TopicReader.readAll(
                kafka,
                source.topic(),
                whole,
                (record, offset, time) ->
                    records.accept(entry(record.partition(), offset, record.key()))));
  }

  private Entry entry(int partition, long inKafka, byte @Nullable [] key) {
    long shift = read.find(source.name(), partition).map(PartitionOffset::shift).orElse(0L);
    return new Entry(Key.of(partition, key), inKafka + shift);
  }

  /** By partition, the highest timestamp before the first unread offset that has no record. */
  private Map<Integer, Long> firstHoles(KafkaAccess kafka, TopicExtent unread) {
    Map<Integer, PartitionOffset> gapless = new HashMap<>();
    unread.start().partitions().forEach(at -> gapless.put(at.partition(), at));
    TopicReader.readAll(
        kafka,
        source.topic(),
        unread,
        (record, offset, highest) ->
            gapless.computeIfPresent(
                record.partition(),
                (partition, at) ->
                    offset == at.nextOffset() ? at.advancedTo(offset + 1, highest, 0) : at));
    gapless
        .values()
        .removeIf(at -> at.nextOffset() >= unread.end().next(source.name(), at.partition()));
    return Maps.transformValues(gapless, PartitionOffset::maxTimestamp);
  }

  private List<Gap> gapsIn(Map<Integer, Suspect> suspects, Scan topic) {
    if (suspects.isEmpty()) {
      return List.of();
    }
    OffsetSet inTopic = new OffsetSet();
    topic.run(record -> inTopic.add(record.key().partition(), record.offset()));
    OffsetSet rows = rows(suspects).minus(inTopic).minus(GapLog.undeleted(lake, project, source));
    if (rows.size() == 0) {
      return List.of();
    }
    TableSnapshot raw = TableSnapshot.head(lake, TableName.raw(project, source.name()));
    ListMultimap<Key, Long> byKey = ArrayListMultimap.create();
    OffsetSet archived = new OffsetSet();
    raw.forEach(
        record -> {
          Key key = Key.of(RawRecords.partition(record), RawRecords.key(record));
          if (rows.contains(key.partition(), RawRecords.offset(record))) {
            archived.add(key.partition(), RawRecords.offset(record));
            if (RawRecords.key(record) != null) {
              byKey.put(
                  Key.of(key.partition(), key.bytes().array().clone()), RawRecords.offset(record));
            }
          }
        });
    topic.run(record -> byKey.removeAll(record.key()));
    if (!byKey.isEmpty()) {
      // A tombstone that was read is not lost, even if the table does not show it.
      raw.forEach(
          record -> {
            if (RawRecords.value(record) == null) {
              byKey
                  .get(Key.of(RawRecords.partition(record), RawRecords.key(record)))
                  .removeIf(row -> row <= RawRecords.offset(record));
            }
          });
    }
    ListMultimap<Integer, Long> keyless = ArrayListMultimap.create();
    byKey.forEach((key, offset) -> keyless.put(key.partition(), offset));
    OffsetSet expired = rows.minus(archived);
    return suspects.entrySet().stream()
        .flatMap(
            each ->
                gap(each.getValue(), keyless.get(each.getKey()), expired.sizeOf(each.getKey()))
                    .stream())
        .toList();
  }

  /** Where the table's rows come from, in what has been read of the present topic. */
  private OffsetSet rows(Map<Integer, Suspect> suspects) {
    OffsetSet rows = new OffsetSet();
    TableSnapshot.find(lake, TableName.phaseOne(project, source.name()))
        .filter(table -> table.snapshot() != null)
        .ifPresent(
            table ->
                table.forEach(
                    POSITION,
                    row -> {
                      Suspect in = suspects.get(row.getInt(0));
                      long offset = row.getLong(1);
                      if (in != null
                          && offset >= in.read().shift()
                          && offset < in.read().nextOffset()) {
                        rows.add(row.getInt(0), offset);
                      }
                    }));
    return rows;
  }

  /**
   * @param vanished the rows whose keys have no record in the topic
   * @param expired how many more rows have left the topic, whose keys the raw table has lost too
   */
  private Optional<Gap> gap(Suspect in, List<Long> vanished, long expired) {
    PartitionOffset at = in.read();
    List<Long> deleted = vanished.stream().filter(offset -> offset >= in.first()).sorted().toList();
    String cause;
    if (!deleted.isEmpty()) {
      OffsetSet named = new OffsetSet();
      deleted.forEach(offset -> named.add(at.partition(), offset));
      cause =
          "compaction removed tombstones before they were read, so the table still has deleted rows (%d, from %s). Delete those keys again, and raise the topic's delete.retention.ms above the time between two runs"
              .formatted(deleted.size(), named);
    } else if (in.doubtful() && vanished.size() + expired > 0) {
      cause =
          "compaction may have removed tombstones from offset %d on, which lay unread for longer than delete.retention.ms, and retention has left no way to tell for %d of the table's rows. Raise that setting above the time between two runs"
              .formatted(at.nextInKafka(), vanished.size() + expired);
    } else {
      return Optional.empty();
    }
    return Optional.of(new Gap(at.nextOffset(), at, cause, deleted));
  }
}
