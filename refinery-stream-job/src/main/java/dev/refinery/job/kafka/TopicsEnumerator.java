package dev.refinery.job.kafka;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.model.Source;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each reader its partitions, also those that are added while the job runs, and watches the
 * topics. It keeps no state: a reader ignores a split that it has already.
 */
final class TopicsEnumerator implements SplitEnumerator<TopicSplit, Boolean> {
  private static final Logger LOG = LoggerFactory.getLogger(TopicsEnumerator.class);
  private static final long LOOK_MILLIS = 5_000;

  /** By source, how far its topic went a moment ago. Only for keyed sources that are compacted. */
  record Looks(Map<String, Arrears.Look> bySource) implements SourceEvent {}

  private record Seen(
      Instant at, Map<String, TopicExtent> extents, Map<String, Cleaning> cleanings) {}

  private final KafkaAccess kafka;
  private final List<TopicsSource.Followed> sources;
  private final SplitEnumeratorContext<TopicSplit> context;
  private final Map<String, TopicSplit> splits = new LinkedHashMap<>();
  private final Offsets start;
  private volatile @Nullable TopicInspector topics;

  TopicsEnumerator(
      KafkaAccess kafka,
      List<TopicsSource.Followed> sources,
      SplitEnumeratorContext<TopicSplit> context) {
    this.kafka = kafka;
    this.sources = sources;
    this.context = context;
    start =
        new Offsets(
            sources.stream().flatMap(source -> source.start().partitions().stream()).toList());
    sources.forEach(source -> add(source, source.start()));
  }

  /** Returns those that are new. */
  private List<TopicSplit> add(TopicsSource.Followed source, Offsets partitions) {
    return partitions.partitions().stream()
        .map(at -> new TopicSplit(source.generation(), at))
        .filter(split -> splits.putIfAbsent(split.splitId(), split) == null)
        .toList();
  }

  @Override
  public void start() {
    context.callAsync(this::look, this::saw, LOOK_MILLIS, LOOK_MILLIS);
  }

  /** On a thread of its own, so a broker that is away holds up no checkpoint. */
  private Seen look() {
    TopicInspector inspector = topics == null ? new TopicInspector(kafka) : requireNonNull(topics);
    topics = inspector;
    Instant at = Instant.now();
    List<Source> all = sources.stream().map(TopicsSource.Followed::source).toList();
    return new Seen(
        at,
        inspector.extents(all, start),
        inspector.cleanings(all.stream().filter(Source::keyed).map(Source::topic).toList()));
  }

  private void saw(@Nullable Seen seen, @Nullable Throwable failure) {
    if (failure instanceof PlanOutdated gone) {
      throw gone;
    } else if (seen == null) {
      LOG.debug("The topics cannot be looked at", failure);
      return;
    }
    Map<String, Arrears.Look> looks = new HashMap<>();
    for (TopicsSource.Followed followed : sources) {
      Source source = followed.source();
      Offsets end = requireNonNull(seen.extents.get(source.name())).end();
      PartitionOffset any = followed.start().partitions().get(0);
      if (end.partitions().stream().anyMatch(at -> !at.topicId().equals(any.topicId()))) {
        throw new PlanOutdated(PlanOutdated.Cause.TOPIC_REPLACED, source.topic());
      }
      // A partition that was added to a topic in use must be read from its very first offset.
      assign(
          add(
              followed,
              new Offsets(
                  end.partitions().stream()
                      .map(at -> PartitionOffset.unread(source, at.topicId(), at.partition(), 0))
                      .toList())),
          context.registeredReaders().keySet());
      Cleaning cleaning = seen.cleanings.get(source.topic());
      if (source.keyed() && requireNonNull(cleaning).compacts()) {
        looks.put(source.name(), new Arrears.Look(seen.at, end, cleaning));
      }
    }
    if (!looks.isEmpty()) {
      context
          .registeredReaders()
          .keySet()
          .forEach(reader -> context.sendEventToSourceReader(reader, new Looks(looks)));
    }
  }

  @Override
  public void addReader(int subtask) {
    assign(splits.values(), Set.of(subtask));
  }

  private void assign(Collection<TopicSplit> some, Set<Integer> readers) {
    Map<Integer, List<TopicSplit>> byReader =
        some.stream()
            .collect(
                Collectors.groupingBy(
                    split -> TopicSplit.subtaskOf(split.at(), context.currentParallelism())));
    byReader.keySet().retainAll(readers);
    if (!byReader.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(byReader));
    }
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  /** The reader gets all its splits again when it comes back. */
  @Override
  public void addSplitsBack(List<TopicSplit> lost, int subtask) {}

  @Override
  public Boolean snapshotState(long checkpoint) {
    return true;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(topics);
  }
}
