package dev.refinery.job.kafka;

import dev.refinery.lake.PartitionOffset;
import dev.refinery.rows.OpaqueType;
import dev.refinery.runtime.flow.Inlet;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** What one poll has brought of one partition, and how far a reader has got through that. */
public final class Fetched implements Inlet.Message {
  /** It is handed to an operator of the same task, and never leaves that. */
  static final TypeInformation<Fetched> TYPE = new Unserializable();

  /**
   * A record that is dated further ahead counts as of when it is read. Otherwise its partition
   * would outrank the others until that date. Kafka 4 refuses the same records by default.
   */
  private static final Duration SKEW_MAX = Duration.ofHours(1);

  /** Takes each record with its shifted offset and its partition's highest timestamp so far. */
  public interface Records {
    void accept(ConsumerRecord<byte[], byte[]> record, long offset, long maxTimestamp);
  }

  /** Thrown by {@link Records} to leave a record, and the rest of its partition, unread. */
  public static final class HoldBack extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /**
   * A partition's share of a poll.
   *
   * @param next Kafka's offset to go on from, which is past any markers and aborted records
   */
  record Polled(List<ConsumerRecord<byte[], byte[]>> records, long next) {
    /** By partition, those whose position has moved. */
    static Map<TopicPartition, Polled> in(ConsumerRecords<byte[], byte[]> poll) {
      Map<TopicPartition, Polled> shares = new HashMap<>();
      poll.nextOffsets()
          .forEach(
              (partition, next) ->
                  shares.put(partition, new Polled(poll.records(partition), next.offset())));
      return shares;
    }
  }

  private final PartitionOffset from;
  private final Polled polled;
  private PartitionOffset reached;
  private boolean heldBack;

  Fetched(PartitionOffset from, Polled polled) {
    this.from = from;
    this.polled = polled;
    reached = from;
  }

  @Override
  public String inlet() {
    return from.source();
  }

  public PartitionOffset from() {
    return from;
  }

  /** Returns how far it got. */
  public PartitionOffset read(Records records) {
    long now = System.currentTimeMillis();
    long maxTimestamp = from.maxTimestamp();
    long count = from.records();
    long next = polled.next;
    for (ConsumerRecord<byte[], byte[]> record : polled.records) {
      long time = record.timestamp() > now + SKEW_MAX.toMillis() ? now : record.timestamp();
      long highest = Math.max(maxTimestamp, time);
      try {
        records.accept(record, record.offset() + from.shift(), highest);
      } catch (HoldBack held) {
        heldBack = true;
        next = record.offset();
        break;
      }
      maxTimestamp = highest;
      count++;
    }
    reached = from.advancedTo(next + from.shift(), maxTimestamp, count);
    return reached;
  }

  PartitionOffset reached() {
    return reached;
  }

  boolean isHeldBack() {
    return heldBack;
  }

  private static final class Unserializable extends OpaqueType<Fetched> {
    private static final long serialVersionUID = 1L;

    Unserializable() {
      super(Fetched.class);
    }

    @Override
    public void write(Fetched fetched, DataOutputView out) {
      throw new UnsupportedOperationException("The first stage must be chained to its source");
    }

    @Override
    public Fetched read(DataInputView in) {
      throw new UnsupportedOperationException();
    }
  }
}
