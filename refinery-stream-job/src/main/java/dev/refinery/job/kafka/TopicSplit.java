package dev.refinery.job.kafka;

import dev.refinery.lake.PartitionOffset;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.kafka.common.TopicPartition;

/**
 * One partition of one source's topic, and how far it has been read.
 *
 * @param generation of the source's part. The offsets of another one are not where this one's state
 *     is.
 */
public record TopicSplit(String generation, PartitionOffset at) implements SourceSplit {
  /** Sources with a single partition should not all fall to the first subtask. */
  public static int subtaskOf(PartitionOffset at, int subtasks) {
    return Math.floorMod(at.partition() + (long) at.source().hashCode(), subtasks);
  }

  @Override
  public String splitId() {
    return generation + at.partition();
  }

  TopicPartition partition() {
    return new TopicPartition(at.topic(), at.partition());
  }

  /**
   * Each split is written by itself in every checkpoint, for which Java's serialization is too
   * slow.
   */
  static final class Serializer implements SimpleVersionedSerializer<TopicSplit> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(TopicSplit split) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(128);
      PartitionOffset at = split.at;
      for (String text : List.of(split.generation, at.source(), at.topic(), at.topicId())) {
        out.writeUTF(text);
      }
      out.writeInt(at.partition());
      for (long number : List.of(at.nextOffset(), at.shift(), at.maxTimestamp(), at.records())) {
        out.writeLong(number);
      }
      return out.getCopyOfBuffer();
    }

    @Override
    public TopicSplit deserialize(int version, byte[] bytes) throws IOException {
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      return new TopicSplit(
          in.readUTF(),
          new PartitionOffset(
              in.readUTF(),
              in.readUTF(),
              in.readUTF(),
              in.readInt(),
              in.readLong(),
              in.readLong(),
              in.readLong(),
              in.readLong()));
    }
  }
}
