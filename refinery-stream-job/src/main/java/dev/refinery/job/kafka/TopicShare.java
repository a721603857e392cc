package dev.refinery.job.kafka;

import com.google.common.base.Stopwatch;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.model.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** One subtask's partitions of a source's topic, including those that are added while it runs. */
public final class TopicShare implements AutoCloseable {
  private static final Duration DISCOVERY_INTERVAL = Duration.ofSeconds(10);
  private static final long IDLE_MILLIS = 100;

  private final KafkaAccess kafka;
  private final Source source;
  private final IntPredicate owns;
  private final Set<Integer> partitions = new HashSet<>();
  private final Stopwatch sinceDiscovery = Stopwatch.createStarted();
  private @Nullable TopicReader reader;
  private @Nullable TopicInspector inspector;
  private @Nullable CompletableFuture<Arrears.Look> discovery;
  private final Arrears arrears;
  private final Offsets start;

  public TopicShare(KafkaAccess kafka, Source source, Offsets start, TaskInfo task) {
    this.kafka = kafka;
    this.source = source;
    this.start = start;
    arrears = new Arrears(source.topic());
    // Sources with a single partition should not all fall to the first subtask.
    owns =
        partition ->
            Math.floorMod(
                    partition + (long) source.name().hashCode(), task.getNumberOfParallelSubtasks())
                == task.getIndexOfThisSubtask();
    adopt(start);
  }

  public Offsets positions() {
    return reader == null ? Offsets.NONE : reader.positions();
  }

  /** Returns whether any position moved. */
  public boolean poll(TopicReader.Records records) throws InterruptedException {
    discover();
    if (reader == null) {
      Thread.sleep(IDLE_MILLIS);
      return false;
    }
    boolean moved = reader.poll(records);
    if (source.keyed()) {
      arrears.check(reader.positions(), Instant.now());
    }
    return moved;
  }

  /** A consumer goes on at its old offset in a topic that was deleted and created again. */
  public void requireSameTopic() {
    if (reader != null) {
      String id = inspector().topicId(source.topic());
      if (positions().partitions().stream().anyMatch(at -> !at.topicId().equals(id))) {
        throw new PlanOutdated(PlanOutdated.Cause.TOPIC_REPLACED, source.topic());
      }
    }
  }

  /** In the background, so that a broker which is away does not hold up barriers. */
  private void discover() {
    if (discovery == null && sinceDiscovery.elapsed().compareTo(DISCOVERY_INTERVAL) > 0) {
      TopicInspector topics = inspector();
      Offsets known = positions().max(start);
      discovery =
          CompletableFuture.supplyAsync(
              () ->
                  new Arrears.Look(
                      Instant.now(), topics.extent(source, known), topics.cleaning(source.topic())),
              task -> new Thread(task).start());
    } else if (discovery != null && discovery.isDone()) {
      if (!discovery.isCompletedExceptionally()) {
        arrears.saw(discovery.join());
        TopicExtent extent = discovery.join().extent();
        if (extent.gaps().stream().anyMatch(gap -> isNew(gap.resumed().partition()))) {
          throw new PlanOutdated(PlanOutdated.Cause.NEW_PARTITION_TRUNCATED, source.topic());
        }
        adopt(extent.start());
      }
      discovery = null;
      sinceDiscovery.reset().start();
    }
  }

  private void adopt(Offsets offsets) {
    for (PartitionOffset offset : offsets.partitions()) {
      if (isNew(offset.partition())) {
        reader = reader == null ? new TopicReader(kafka) : reader;
        reader.add(offset);
        partitions.add(offset.partition());
      }
    }
  }

  private boolean isNew(int partition) {
    return owns.test(partition) && !partitions.contains(partition);
  }

  private TopicInspector inspector() {
    if (inspector == null) {
      inspector = new TopicInspector(kafka);
    }
    return inspector;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(reader, inspector);
  }
}
