package dev.refinery.job.kafka;

import dev.refinery.lake.OffsetSet;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.model.Source;
import java.util.HashMap;
import java.util.Map;

/** The committed records that a source's topic has now. Markers and aborted records are none. */
public final class TopicRecords {

  private final Map<Integer, PartitionOffset> reached = new HashMap<>();
  private final ExpiredRecords expiredFromRaw;
  private final OffsetSet processed = new OffsetSet();
  private long unprocessed;
  private long expired;

  private TopicRecords(Offsets read, ExpiredRecords expiredFromRaw) {
    read.partitions().forEach(at -> reached.put(at.partition(), at));
    this.expiredFromRaw = expiredFromRaw;
  }

  /** Reads the whole topic. {@code read} is how far the source's tables have got. */
  public static TopicRecords of(
      KafkaAccess kafka, Source source, Offsets read, ExpiredRecords expiredFromRaw) {
    TopicRecords records = new TopicRecords(read, expiredFromRaw);
    try (TopicInspector topics = new TopicInspector(kafka)) {
      if (topics.exists(source.topic())) {
        TopicExtent all = topics.extent(source, Offsets.NONE);
        String id = all.start().partitions().get(0).topicId();
        TopicReader.readAll(
            kafka,
            source.topic(),
            all,
            (record, offset, time) -> records.add(id, record.partition(), offset));
      }
    }
    return records;
  }

  private void add(String topicId, int partition, long kafkaOffset) {
    PartitionOffset at = reached.get(partition);
    if (at == null
        || !at.topicId().equals(topicId)
        || kafkaOffset + at.shift() >= at.nextOffset()) {
      unprocessed++;
    } else if (expiredFromRaw.has(partition, kafkaOffset + at.shift())) {
      expired++;
    } else {
      processed.add(partition, kafkaOffset + at.shift());
    }
  }

  public long count() {
    return processed.size() + unprocessed + expired;
  }

  /** Those that the raw table must have, by the offsets that they have there. */
  public OffsetSet processed() {
    return processed;
  }

  public long unprocessed() {
    return unprocessed;
  }
}
