package dev.refinery.cli.status;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.refinery.ingest.landing.UnlandedFile;
import dev.refinery.job.kafka.TopicLag;
import dev.refinery.job.scan.FutureRows;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.Pause;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.Pauses;
import dev.refinery.lake.log.SchemaChanges;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.model.Reference;
import dev.refinery.model.Source;
import dev.refinery.model.Version;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Describes each table as the last commit of its job left it. */
final class TableReports {
  private final Project project;
  private final Lake lake;
  private final SqlUses uses;
  private final Quoter quoter;

  private record Job(String name, Optional<Commit> commit, Optional<Commit> phaseOne, Audit audit) {
    Optional<Pause> pauseOf(TableName table) {
      return commit.flatMap(own -> Pauses.of(table, own, phaseOne.orElse(own)));
    }
  }

  /** What the project says of a table. */
  private record Definition(
      TableName name,
      Status.Table.Origin kind,
      List<String> key,
      List<Reference> references,
      List<Version> versions,
      List<String> reads,
      @Nullable String sql) {}

  TableReports(Project project, Lake lake, SqlUses uses, Quoter quoter) {
    this.project = project;
    this.lake = lake;
    this.uses = uses;
    this.quoter = quoter;
  }

  List<Status.Table> ofPhase1(RecentCommits commits, Backlogs backlogs, Instant now) {
    Job job =
        new Job(
            Status.PHASE_ONE,
            commits.last(),
            commits.last(),
            new Audit(lake, commits.last(), quoter));
    job.audit().readRejects(TableName.rejects(project.name()), commits);
    job.audit().readOrphans(TableName.orphans(project.name()));
    List<Status.Table> tables = new ArrayList<>();
    for (Source source : project.sources()) {
      Status.Input input = input(source, commits, backlogs, now);
      // A source without records has no columns yet, which is no reason to call it waiting.
      boolean empty = input.records() == 0;
      TableName name = TableName.phaseOne(project.name(), source.name());
      tables.add(
          table(
              job,
              new Definition(
                  name,
                  Status.Table.Origin.SOURCE,
                  source.key(),
                  source.references(),
                  List.of(),
                  List.of(),
                  null),
              input,
              empty));
      if (source.history()) {
        TableName history = TableName.phaseOne(project.name(), source.historyName());
        tables.add(
            table(
                job,
                new Definition(
                    history,
                    Status.Table.Origin.HISTORY,
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(name.toString()),
                    null),
                null,
                empty));
      }
    }
    for (DerivedTable table : project.definitions()) {
      tables.add(derived(job, TableName.phaseOne(project.name(), table.name()), table, List.of()));
    }
    return tables;
  }

  List<Status.Table> ofConsumer(
      Consumer consumer, Optional<Commit> last, Optional<Commit> phaseOne) {
    String name = project.name();
    Job job = new Job(consumer.name(), last, phaseOne, new Audit(lake, last, quoter));
    job.audit().readRejects(TableName.rejects(name, consumer.name()));
    job.audit().readOrphans(TableName.orphans(name, consumer.name()));
    return consumer.definitions().stream()
        .map(
            table ->
                derived(
                    job,
                    TableName.ofConsumer(name, consumer.name(), table.name()),
                    table,
                    consumer.definitions()))
        .toList();
  }

  private Status.Table derived(
      Job job, TableName name, DerivedTable table, List<DerivedTable> siblings) {
    Definition definition =
        new Definition(
            name,
            table.view() ? Status.Table.Origin.VIEW : Status.Table.Origin.DERIVED,
            table.key(),
            table.references(),
            table.versions(),
            uses.reads(name, table, siblings),
            quoter.hideSecrets().apply(table.sql().text().strip()));
    return table(job, definition, null, false);
  }

  private Status.Table table(
      Job job, Definition definition, Status.@Nullable Input input, boolean empty) {
    TableName name = definition.name();
    boolean view = definition.kind() == Status.Table.Origin.VIEW;
    Optional<TableSnapshot> stored = view ? Optional.empty() : stored(name, job.commit());
    List<String> waitsFor =
        empty
            ? List.of()
            : uses.waitsFor(
                job.name(), name.name(), definition.versions(), definition.references());
    Optional<TableSnapshot> raw =
        input == null
            ? Optional.empty()
            : stored(TableName.raw(project.name(), name.name()), job.commit());
    List<Status.Orphans> orphans = job.audit().orphans(name.name(), definition.references());
    Optional<Pause> pause =
        job.pauseOf(name)
            .filter(unused -> !view)
            .map(it -> new Pause(it.reflects(), it.since(), it.cause(), quoter.line(it.reason())));
    Status.Table.State state;
    if (!waitsFor.isEmpty()) {
      state = Status.Table.State.WAITING;
    } else if (pause.isPresent()) {
      state = Status.Table.State.PAUSED;
    } else if (view) {
      state = Status.Table.State.VIEW;
    } else if (empty && job.commit().isPresent() && (input == null || raw.isPresent())) {
      state = Status.Table.State.EMPTY;
    } else {
      state = stored.isPresent() ? Status.Table.State.BUILT : Status.Table.State.NOT_BUILT;
    }
    return new Status.Table(
        name.toString(),
        definition.kind(),
        job.name(),
        state,
        stored.isPresent() ? job.commit().orElseThrow().rows(name) : null,
        stored.flatMap(TableReports::changedAt).orElse(null),
        waitsFor.stream().map(quoter::line).toList(),
        pause.orElse(null),
        job.audit().rejects(name.name(), raw),
        orphans,
        orphans.stream().filter(Status.Orphans::held).mapToLong(Status.Orphans::rows).sum(),
        job.audit().isExact(),
        input,
        definition.reads(),
        project.published().contains(name.toString()),
        definition.key(),
        stored.map(TableReports::columns).orElse(List.of()),
        definition.sql());
  }

  private Optional<TableSnapshot> stored(TableName name, Optional<Commit> commit) {
    return commit
        .filter(last -> last.has(name) && lake.find(name).isPresent())
        .map(last -> TableSnapshot.asOf(lake, name, commit));
  }

  /** Compaction changes no row. Where only its snapshots are left, the oldest stands in. */
  private static Optional<Instant> changedAt(TableSnapshot stored) {
    Snapshot current = stored.snapshot();
    if (current == null) {
      return Optional.empty();
    }
    List<Snapshot> past =
        Lists.newArrayList(
            SnapshotUtil.ancestorsOf(current.snapshotId(), stored.table()::snapshot));
    return past.stream()
        .filter(snapshot -> !DataOperations.REPLACE.equals(snapshot.operation()))
        .findFirst()
        .or(() -> Streams.findLast(past.stream()))
        .map(snapshot -> Instant.ofEpochMilli(snapshot.timestampMillis()));
  }

  private static List<Status.Column> columns(TableSnapshot stored) {
    return SchemaChanges.types(stored.schema()).entrySet().stream()
        .map(field -> new Status.Column(field.getKey(), field.getValue()))
        .toList();
  }

  private Status.Input input(Source source, RecentCommits commits, Backlogs backlogs, Instant now) {
    String name = source.name();
    TableName rawName = TableName.raw(project.name(), name);
    Offsets read = commits.offsets().of(name);
    Optional<TopicLag> lag = Optional.ofNullable(backlogs.topics().get(name));
    Optional<List<UnlandedFile>> files = Optional.ofNullable(backlogs.files().get(name));
    Optional<UnlandedFile> next = files.flatMap(found -> found.stream().findFirst());
    Optional<TableSnapshot> table =
        stored(TableName.phaseOne(project.name(), name), commits.last());
    // A producer may set any timestamp, so it is not believed against the commits or the clock.
    Instant advanced = commits.lastAdvance(source).orElse(Instant.EPOCH);
    return new Status.Input(
        source.topic(),
        rawName.toString(),
        read.records(),
        read.partitions().stream()
            .filter(at -> at.records() > 0)
            .map(at -> Instant.ofEpochMilli(at.maxTimestamp()))
            .max(Comparator.naturalOrder())
            .orElse(null),
        lag.map(TopicLag::records).orElse(null),
        lag.map(TopicLag::exact).orElse(true),
        lag.map(TopicLag::oldest)
            .map(oldest -> Comparators.min(now, Comparators.max(oldest, advanced)))
            .orElse(null),
        files.map(found -> (long) found.size()).orElse(null),
        next.map(file -> quoter.line(file.name())).orElse(null),
        next.flatMap(UnlandedFile::refusal).map(quoter::line).orElse(null),
        files.stream()
            .flatMap(List::stream)
            .map(UnlandedFile::since)
            .min(Comparator.naturalOrder())
            .orElse(null),
        lag.map(TopicLag::gaps).orElse(List.of()),
        commits.recordsInWindow(name),
        commits.rejectsInWindow(name),
        stored(rawName, commits.last())
            .flatMap(raw -> table.map(rows -> uses.stoppedColumns(source, raw, rows, read)))
            .orElse(List.of()),
        stored(rawName, commits.last())
            .flatMap(raw -> table.flatMap(rows -> uses.futureRows(source, raw, rows, read)))
            .map(
                it -> new FutureRows(it.records(), it.rows(), quoter.start(it.key()), it.orderBy()))
            .orElse(null));
  }
}
