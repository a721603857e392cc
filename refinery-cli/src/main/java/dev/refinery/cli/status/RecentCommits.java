package dev.refinery.cli.status;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitHistory;
import dev.refinery.model.Source;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The last commits of phase 1, and what each of them took in. */
final class RecentCommits {
  private static final int SHOWN = 100;

  private record Partition(String source, int number) {}

  private final CommitHistory history;

  /** The first is only there for its offsets, unless it is the log's very first. */
  private final List<Commit> commits;

  private final Offsets beforeWindow;
  private final Map<Partition, NavigableMap<Long, Long>> commitByEnd = new HashMap<>();
  private final Map<Long, Multiset<String>> rejectsByCommit = new HashMap<>();
  private final Multiset<String> rejectsInWindow = HashMultiset.create();

  RecentCommits(Lake lake, TableName log, Instant windowStart) {
    history = new CommitHistory(lake, log);
    List<CommitHistory.Entry> entries = history.entries();
    long last = entries.isEmpty() ? 0 : entries.get(entries.size() - 1).id();
    commits = history.between(last - SHOWN, last);
    beforeWindow =
        Streams.findLast(
                entries.stream().filter(entry -> entry.committedAt().isBefore(windowStart)))
            .or(() -> entries.stream().findFirst().filter(oldest -> oldest.id() > 1))
            .flatMap(entry -> history.find(entry.id()))
            .map(Commit::offsets)
            .orElse(Offsets.NONE);
    for (Commit commit : commits) {
      for (PartitionOffset end : commit.offsets().partitions()) {
        commitByEnd
            .computeIfAbsent(
                new Partition(end.source(), end.partition()), unused -> new TreeMap<>())
            .putIfAbsent(end.nextOffset(), commit.id());
      }
    }
  }

  Optional<Commit> last() {
    return Streams.findLast(commits.stream());
  }

  Offsets offsets() {
    return last().map(Commit::offsets).orElse(Offsets.NONE);
  }

  /** Counts a rejected record toward the commit that took it in. */
  void noteReject(String source, int partition, long offset) {
    Optional.ofNullable(commitByEnd.get(new Partition(source, partition)))
        .map(ends -> ends.higherEntry(offset))
        .ifPresent(
            end ->
                rejectsByCommit
                    .computeIfAbsent(end.getValue(), unused -> HashMultiset.create())
                    .add(source));
    if (offset >= beforeWindow.next(source, partition)) {
      rejectsInWindow.add(source);
    }
  }

  long recordsInWindow(String source) {
    return offsets().of(source).records() - beforeWindow.of(source).records();
  }

  long rejectsInWindow(String source) {
    return rejectsInWindow.count(source);
  }

  List<Status.Volume> volumes(List<Source> sources) {
    List<Status.Volume> volumes = new ArrayList<>();
    Offsets before = Offsets.NONE;
    for (Commit commit : commits) {
      Multiset<String> rejects = rejectsByCommit.getOrDefault(commit.id(), ImmutableMultiset.of());
      Map<String, Long> records = new LinkedHashMap<>();
      Map<String, Long> rejected = new LinkedHashMap<>();
      for (Source source : sources) {
        String name = source.name();
        records.put(
            name, Math.max(0, commit.offsets().of(name).records() - before.of(name).records()));
        rejected.put(name, (long) rejects.count(name));
      }
      if (commit.id() == 1 || commit.id() > commits.get(0).id()) {
        volumes.add(new Status.Volume(commit.id(), commit.committedAt(), records, rejected));
      }
      before = commit.offsets();
    }
    return volumes;
  }

  /** When a commit last brought records of the source; empty if none of the recent ones did. */
  Optional<Instant> lastAdvance(Source source) {
    return Streams.findLast(
            volumes(List.of(source)).stream()
                .filter(volume -> volume.records().getOrDefault(source.name(), 0L) > 0))
        .map(Status.Volume::committedAt);
  }

  /** The first commit that changed a table which a consumer, at its own commit, has read. */
  Optional<Commit> firstMissedBy(Commit consumer) {
    long reached = requireNonNull(consumer.upstreamCommit());
    Predicate<Commit> missed =
        commit ->
            commit.id() > reached
                && !Maps.difference(commit.snapshots(), consumer.snapshots())
                    .entriesDiffering()
                    .isEmpty();
    Optional<Commit> recent = commits.stream().filter(missed).findFirst();
    if (recent.isPresent() && recent.get().id() == commits.get(0).id()) {
      return history.find(reached + 1).or(() -> recent);
    }
    return recent;
  }
}
