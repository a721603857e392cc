package dev.refinery.job.ingest;

import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicInspector;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Step;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Lets no barrier pass records of a topic that was deleted and created again, in which a consumer
 * would go on at its old offset. It must come before the steps that it watches.
 */
public final class SameTopics extends Step {
  private static final long serialVersionUID = 1L;

  private final KafkaAccess kafka;
  private final List<Ingest> watched = new ArrayList<>();
  private transient @Nullable TopicInspector topics;

  public SameTopics(KafkaAccess kafka) {
    this.kafka = kafka;
  }

  public void watch(Ingest ingest) {
    watched.add(ingest);
  }

  @Override
  protected void barrier(Barrier barrier) {
    List<PartitionOffset> read =
        watched.stream().flatMap(ingest -> ingest.advanced().partitions().stream()).toList();
    if (!read.isEmpty()) {
      topics = topics == null ? new TopicInspector(kafka) : topics;
      topics.requireSame(read);
    }
  }

  @Override
  protected void close() throws Exception {
    IOUtils.closeAll(topics);
  }
}
