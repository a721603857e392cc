package dev.refinery.batch.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Pause;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitHistory;
import dev.refinery.lake.log.CommitHistory.Entry;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Consumer;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.workspace.RunListener;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * One commit of phase 1, and for each of some consumers the commit that reflects it. A consumer may
 * pass over commits, so a time stands for the last one by then that all of them have.
 */
public final class PastCut {
  private final Project project;
  private final Lake lake;
  private final CommitHistory history;
  private final Map<String, CommitHistory> consumers = new LinkedHashMap<>();

  /** {@code queried} are the tables that the query names. */
  public PastCut(Project project, Lake lake, Set<TableName> queried) {
    this.project = project;
    this.lake = lake;
    history = new CommitHistory(lake, TableName.commits(project.name()));
    for (Consumer consumer : project.consumers()) {
      String namespace = TableName.consumerNamespace(project.name(), consumer.name());
      if (queried.stream().anyMatch(table -> table.namespace().equals(namespace))
          || queried.contains(TableName.rejects(project.name(), consumer.name()))
          || queried.contains(TableName.orphans(project.name(), consumer.name()))) {
        consumers.put(
            consumer.name(),
            new CommitHistory(lake, TableName.commits(project.name(), consumer.name())));
      }
    }
  }

  /** The tables at that point. It says which commit that is. */
  public StoredTables tables(AsOf point, RunListener listener) {
    Entry asked = find(point);
    Instant until =
        point instanceof AsOf.Time time
            ? time.time()
            : first(history, entry -> entry.id() > asked.id())
                .map(Entry::committedAt)
                .orElse(Instant.MAX);
    Commit commit = history.find(asked.id()).orElseThrow();
    Map<TableName, Commit> commits = new HashMap<>();
    String why = "";
    for (Iterator<String> each = consumers.keySet().iterator(); each.hasNext(); ) {
      String consumer = each.next();
      Optional<Commit> own = reflection(consumer, commit, until);
      if (own.isPresent()) {
        commits.put(TableName.commits(project.name(), consumer), own.get());
      } else {
        commit = stepBack(point, consumer, commit);
        why = ", the last by then that the consumer " + consumer + " has too";
        each = consumers.keySet().iterator();
      }
    }
    commits.put(TableName.commits(project.name()), commit);
    listener.notice(
        "As of commit %d, made at %s%s.".formatted(commit.id(), commit.committedAt(), why));
    return collect(commits, commit.id(), commit.date());
  }

  private Entry find(AsOf point) {
    List<Entry> entries = history.entries();
    if (entries.isEmpty()) {
      throw RefineryException.failed("Nothing has been committed yet. Start with: refinery run");
    }
    long newest = entries.get(entries.size() - 1).id();
    if (point instanceof AsOf.Time time) {
      return last(history, entry -> !entry.committedAt().isAfter(time.time()))
          .orElseThrow(() -> tooEarly("There is no commit at or before " + time.time()));
    }
    long id = ((AsOf.Id) point).id();
    if (id > newest) {
      throw RefineryException.failed(
          "There is no commit %d: the last is commit %d.".formatted(id, newest));
    }
    return first(history, entry -> entry.id() == id)
        .orElseThrow(() -> tooEarly("There is no commit " + id));
  }

  private RefineryException tooEarly(String what) {
    Entry oldest = history.entries().get(0);
    return RefineryException.failed(
        "%s: the %s is commit %d, made at %s."
            .formatted(
                what,
                oldest.id() == 1 ? "first" : "oldest that has not expired (`retain.commits`)",
                oldest.id(),
                oldest.committedAt()));
  }

  /**
   * A commit of the consumer that read its inputs as {@code upstream} left them. There are several
   * where its SQL changed while they did not, and then the one that was current is meant.
   */
  private Optional<Commit> reflection(String consumer, Commit upstream, Instant until) {
    CommitHistory own = requireNonNull(consumers.get(consumer));
    List<Commit> reflecting =
        Streams.concat(
                last(own, entry -> entry.upstream() < upstream.id()).stream(),
                own.entries().stream().filter(entry -> entry.upstream() == upstream.id()),
                first(own, entry -> entry.upstream() > upstream.id()).stream())
            .flatMap(entry -> own.find(entry.id()).stream())
            .filter(commit -> reflects(commit, upstream))
            .toList();
    return Streams.findLast(reflecting.stream().filter(c -> !c.committedAt().isAfter(until)))
        .or(() -> reflecting.stream().findFirst());
  }

  private boolean reflects(Commit own, Commit upstream) {
    Map<String, Long> inputs =
        Maps.filterKeys(own.snapshots(), table -> table.startsWith(project.name() + "."));
    return Objects.equals(own.upstreamCommit(), upstream.id())
        || upstream.snapshots().entrySet().containsAll(inputs.entrySet());
  }

  private Commit stepBack(AsOf point, String consumer, Commit passed) {
    CommitHistory own = requireNonNull(consumers.get(consumer));
    Optional<Entry> before = last(own, entry -> entry.upstream() < passed.id());
    if (point instanceof AsOf.Time && before.isPresent()) {
      long id = before.get().upstream();
      return history
          .find(id)
          .orElseThrow(
              () -> tooEarly("The consumer " + consumer + " was at commit " + id + " by then"));
    }
    String nearest =
        Stream.concat(before.stream(), first(own, entry -> entry.upstream() > passed.id()).stream())
            .map(entry -> "--as-of " + entry.upstream())
            .collect(joining(" or "));
    throw RefineryException.failed(
        "The consumer %s has no tables as of commit %d. %s"
            .formatted(
                consumer,
                passed.id(),
                nearest.isEmpty()
                    ? "It has not committed yet. Start with: refinery run"
                    : "The nearest that it has: " + nearest));
  }

  private StoredTables collect(Map<TableName, Commit> byLog, long id, LocalDate date) {
    List<TableSnapshot> tables = new ArrayList<>();
    Map<TableName, String> withheld = new LinkedHashMap<>();
    Map<TableName, Pause> paused = new LinkedHashMap<>();
    Maps.filterValues(StoredTables.logs(project, lake), byLog::containsKey)
        .forEach(
            (name, log) -> {
              Commit commit = requireNonNull(byLog.get(log));
              Table table = lake.load(name);
              Pause pause = commit.paused().get(name.toString());
              if (pause != null && !commit.has(name)) {
                withheld.put(name, pause.explain(name.toString()));
              } else if (commit.has(name)) {
                Optional.ofNullable(pause).ifPresent(it -> paused.put(name, it));
                TableSnapshot.inCommit(name, table, commit)
                    .ifPresentOrElse(
                        tables::add, () -> withheld.put(name, expired(name, table, id)));
              } else if (isLog(name)) {
                tables.add(TableSnapshot.head(name, table));
              } else if (name.namespace().equals(log.namespace())) {
                // An audit table joins the commits when the project first has a use for it.
                tables.add(new TableSnapshot(name, table, null));
              } else {
                withheld.put(
                    name, "%s was not a table of the project at commit %d.".formatted(name, id));
              }
            });
    return new StoredTables(tables, withheld, paused, date);
  }

  /** No commit names a snapshot of these, and each of their rows says when it was added. */
  private boolean isLog(TableName table) {
    String name = project.name();
    return table.toString().startsWith(TableName.commits(name).toString())
        || table.equals(TableName.schemaChanges(name))
        || table.equals(TableName.gaps(name));
  }

  private static String expired(TableName name, Table table, long id) {
    return "The snapshot of %s for commit %d has expired.%s `retain.snapshots` says how long they are kept."
        .formatted(
            name,
            id,
            Streams.stream(SnapshotUtil.currentAncestors(table))
                .map(Snapshot::timestampMillis)
                .min(Comparator.naturalOrder())
                .map(millis -> " Its history starts at " + Instant.ofEpochMilli(millis) + ".")
                .orElse(""));
  }

  private static Optional<Entry> first(CommitHistory log, Predicate<Entry> which) {
    return log.entries().stream().filter(which).findFirst();
  }

  private static Optional<Entry> last(CommitHistory log, Predicate<Entry> which) {
    return Lists.reverse(log.entries()).stream().filter(which).findFirst();
  }
}
