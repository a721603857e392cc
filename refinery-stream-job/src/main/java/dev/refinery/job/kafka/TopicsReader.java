package dev.refinery.job.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.source.reader.SourceReaderBase;
import org.apache.flink.connector.base.source.reader.SourceReaderOptions;
import org.apache.flink.connector.base.source.reader.fetcher.SplitFetcher;
import org.apache.flink.connector.base.source.reader.fetcher.SplitFetcherManager;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.kafka.common.TopicPartition;

/**
 * One subtask of the {@link TopicsSource}. A split moves only as far as the first stage has taken
 * its records.
 */
final class TopicsReader
    extends SourceReaderBase<Fetched.Polled, Fetched, TopicSplit, TopicsReader.Reading> {
  /** A consumer whose broker is away would take half a minute to close. */
  private static final long CLOSE_MILLIS = 2_000;

  /** A split as it is read. */
  static final class Reading {
    private final SourceShare source;
    private TopicSplit split;
    private boolean heldBack;

    private Reading(SourceShare source, TopicSplit split) {
      this.source = source;
      this.split = split;
    }
  }

  /** This subtask's partitions of one source. */
  private record SourceShare(
      TopicsSource.Followed followed,
      Arrears arrears,
      Map<Integer, Reading> partitions,
      Consumer<TopicSplit> pause) {
    void checkArrears() {
      if (followed.source().keyed()) {
        arrears.check(
            new Offsets(partitions.values().stream().map(reading -> reading.split.at()).toList()),
            Instant.now());
      }
    }
  }

  private final Map<String, SourceShare> sources = new HashMap<>();

  private TopicsReader(
      Fetchers fetchers,
      List<TopicsSource.Followed> followed,
      Configuration settings,
      SourceReaderContext context) {
    super(fetchers, TopicsReader::emit, settings, context);
    followed.forEach(
        each ->
            sources.put(
                each.source().name(),
                new SourceShare(
                    each,
                    new Arrears(each.source().topic()),
                    new HashMap<>(),
                    split -> fetchers.pauseOrResumeSplits(List.of(split.splitId()), List.of()))));
  }

  static TopicsReader open(
      KafkaAccess kafka, List<TopicsSource.Followed> sources, SourceReaderContext context) {
    Configuration settings =
        new Configuration().set(SourceReaderOptions.SOURCE_READER_CLOSE_TIMEOUT, CLOSE_MILLIS);
    AtomicInteger consumers = new AtomicInteger();
    return new TopicsReader(
        new Fetchers(
            () -> new TopicsSplitReader(kafka, context, consumers.getAndIncrement()), settings),
        sources,
        settings,
        context);
  }

  private static void emit(Fetched.Polled polled, SourceOutput<Fetched> output, Reading reading) {
    if (!reading.heldBack) {
      Fetched fetched = new Fetched(reading.split.at(), polled);
      output.collect(fetched);
      reading.split = new TopicSplit(reading.split.generation(), fetched.reached());
      reading.heldBack = fetched.isHeldBack();
      if (reading.heldBack) {
        reading.source.pause.accept(reading.split);
      }
      reading.source.checkArrears();
    }
  }

  /** A checkpoint's splits come first, and then the enumerator's. */
  @Override
  public void addSplits(List<TopicSplit> splits) {
    List<TopicSplit> added = new ArrayList<>();
    for (TopicSplit split : splits) {
      PartitionOffset at = split.at();
      SourceShare source = sources.get(at.source());
      if (source != null
          && source.followed.generation().equals(split.generation())
          && !source.partitions.containsKey(at.partition())) {
        // Where nothing had been read, the plan may have found a later start, or another topic.
        added.add(
            new TopicSplit(
                split.generation(),
                source
                    .followed
                    .start()
                    .find(at.source(), at.partition())
                    .filter(
                        planned ->
                            planned.nextOffset() > at.nextOffset()
                                || !planned.topicId().equals(at.topicId()))
                    .orElse(at)));
      }
    }
    if (!added.isEmpty()) {
      super.addSplits(added);
    }
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    ((TopicsEnumerator.Looks) event)
        .bySource()
        .forEach(
            (name, look) -> {
              SourceShare source = requireNonNull(sources.get(name));
              source.arrears.saw(look);
              source.checkArrears();
            });
  }

  @Override
  protected Reading initializedState(TopicSplit split) {
    SourceShare source = requireNonNull(sources.get(split.at().source()));
    Reading reading = new Reading(source, split);
    source.partitions.put(split.at().partition(), reading);
    return reading;
  }

  @Override
  protected TopicSplit toSplitType(String id, Reading reading) {
    return reading.split;
  }

  @Override
  protected void onSplitFinished(Map<String, Reading> finished) {}

  /** One consumer reads all, but for a partition that another source has on it already. */
  private static final class Fetchers extends SplitFetcherManager<Fetched.Polled, TopicSplit> {
    private final List<SplitFetcher<Fetched.Polled, TopicSplit>> lanes = new ArrayList<>();
    private final Multiset<TopicPartition> readers = HashMultiset.create();

    Fetchers(Supplier<SplitReader<Fetched.Polled, TopicSplit>> consumers, Configuration settings) {
      super(consumers, settings);
    }

    @Override
    public void addSplits(List<TopicSplit> splits) {
      Map<Integer, List<TopicSplit>> byLane = new TreeMap<>();
      splits.forEach(
          split ->
              byLane
                  .computeIfAbsent(readers.add(split.partition(), 1), lane -> new ArrayList<>())
                  .add(split));
      byLane.forEach(
          (lane, own) -> {
            boolean isNew = lane == lanes.size();
            if (isNew) {
              lanes.add(createSplitFetcher());
            }
            lanes.get(lane).addSplits(own);
            if (isNew) {
              startFetcher(lanes.get(lane));
            }
          });
    }

    @Override
    public void removeSplits(List<TopicSplit> splits) {
      throw new UnsupportedOperationException();
    }
  }
}
