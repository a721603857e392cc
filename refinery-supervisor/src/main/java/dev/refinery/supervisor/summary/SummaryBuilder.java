package dev.refinery.supervisor.summary;

import static dev.refinery.model.Counts.number;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.job.raw.Rejects;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Consumer;
import dev.refinery.model.Counts;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.yaml.ProblemPrinter;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.workspace.ProjectGraph;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers a run's {@link RunSummary}. */
public final class SummaryBuilder {
  private static final double KEPT_SHARE_MIN = 0.5;
  private static final double SUPERSEDED_SHARE_MAX = 0.1;
  private static final int SUPERSEDED_RECORDS_MIN = 10;

  private final Project project;
  private final Lake lake;
  private final Set<String> problems = new LinkedHashSet<>();
  private final Optional<Commit> earlier;
  private final Offsets before;
  private List<Waiting> waiting = List.of();
  private List<ConsumerPlan> consumers = List.of();
  private List<Source> emptyAtPlanning = List.of();
  private final List<String> findings = new ArrayList<>();
  private final List<Advice> advice = new ArrayList<>();

  public SummaryBuilder(Project project, Lake lake) {
    this.project = project;
    this.lake = lake;
    earlier = lastCommit();
    before = earlier.map(Commit::offsets).orElse(Offsets.NONE);
  }

  public Optional<Commit> lastCommit() {
    return CommitLog.last(lake, TableName.commits(project.name()));
  }

  public void planned(SchemaScan scan, ProjectGraph plans) {
    problems.clear();
    consumers = plans.consumers();
    // A source that has had no record at all is merely empty.
    Set<String> empty =
        project.sources().stream()
            .filter(source -> scan.end().of(source.name()).records() == 0)
            .flatMap(source -> source.tableNames().stream())
            .collect(Collectors.toSet());
    emptyAtPlanning =
        project.sources().stream().filter(source -> empty.contains(source.name())).toList();
    waiting =
        Stream.concat(
                plans.phaseOne().waiting().stream().filter(table -> !empty.contains(table.table())),
                plans.consumers().stream()
                    .flatMap(consumer -> consumer.tables().waiting().stream()))
            .toList();
  }

  /** A line for each table that waits. */
  public List<String> waiting() {
    return waiting.stream().map(Waiting::sentence).toList();
  }

  /** The same with the lines of the project's files that name what is missing. */
  public List<String> waitingInFull() {
    ProblemPrinter printer = new ProblemPrinter(project.folder());
    return waiting.stream().flatMap(table -> table.messages(printer).stream()).toList();
  }

  public void problem(String problem) {
    problems.add(problem);
  }

  /** A line for the records that were committed after {@code shown}, if there are any. */
  public Optional<String> describe(Commit shown, Commit last) {
    long records = last.offsets().records() - shown.offsets().records();
    if (records <= 0) {
      return Optional.empty();
    }
    String line = "Commit " + last.id() + ": " + Counts.of(records, "new record");
    TableName rejects = TableName.rejects(project.name());
    long rejected = 0;
    if (last.rows(rejects) > 0
        && !(shown.has(rejects) && shown.snapshot(rejects) == last.snapshot(rejects))) {
      TableSnapshot now = TableSnapshot.asOf(lake, rejects, Optional.of(last));
      TableSnapshot then =
          shown.has(rejects) ? now.earlier(shown.snapshot(rejects)).orElse(null) : null;
      rejected =
          Rejects.among(now, now.changesSince(then), shown.offsets()).values().stream()
              .mapToLong(Multiset::size)
              .sum();
    }
    return Optional.of(
        rejected == 0
            ? line
            : "%s, of which %s rejected; see %s"
                .formatted(line, number(rejected) + (rejected == 1 ? " was" : " were"), rejects));
  }

  public RunSummary finish() {
    Optional<Commit> last = lastCommit();
    Offsets read = last.map(Commit::offsets).orElse(Offsets.NONE);
    emptyAtPlanning.stream()
        .filter(source -> read.of(source.name()).records() == 0)
        .forEach(source -> advice.add(hasNoRecords(source)));
    List<RunSummary.Table> tables = last.map(this::tables).orElse(List.of());
    problems.addAll(waitingInFull());
    last.ifPresent(
        commit -> consumers.forEach(plan -> plan.pausedAt(commit).ifPresent(problems::add)));
    return new RunSummary(
        tables, List.copyOf(findings), List.copyOf(advice), List.copyOf(problems));
  }

  private static Advice hasNoRecords(Source source) {
    return AdviceCode.NO_RECORDS.of(
        "%s has no records yet: none has come from %s."
            .formatted(
                source.name(),
                source.files() == null ? "the topic " + source.topic() : source.files().path()));
  }

  /** Also notes what their counts suggest. */
  private List<RunSummary.Table> tables(Commit commit) {
    String name = project.name();
    Map<String, Multiset<String>> rejects =
        Rejects.since(
            TableSnapshot.asOf(lake, TableName.rejects(name), Optional.of(commit)), before);
    List<RunSummary.Table> tables = new ArrayList<>();
    for (Source source : project.sources()) {
      long records =
          commit.offsets().of(source.name()).records() - before.of(source.name()).records();
      Multiset<String> rules = rejects.getOrDefault(source.name(), ImmutableMultiset.of());
      TableName phaseOne = TableName.phaseOne(name, source.name());
      tables.add(
          new RunSummary.Table(
              phaseOne,
              rows(commit, phaseOne),
              OptionalLong.of(records),
              OptionalLong.of(rules.size())));
      if (source.history()) {
        tables.add(line(TableName.phaseOne(name, source.historyName()), Optional.of(commit)));
      }
      noteRejects(source, records, rules);
      if (commit.has(phaseOne)) {
        noteLoss(phaseOne, commit.rows(phaseOne));
        if (records == commit.offsets().of(source.name()).records()) {
          noteNarrowKey(source, records - rules.size(), commit.rows(phaseOne));
        }
      }
    }
    for (DerivedTable derived : project.tables()) {
      tables.add(line(TableName.phaseOne(name, derived.name()), Optional.of(commit)));
    }
    findings.addAll(AuditFindings.ofPhaseOne(lake, project, commit));
    notePauses(commit);
    for (Consumer consumer : project.consumers()) {
      Optional<Commit> own = CommitLog.last(lake, TableName.commits(name, consumer.name()));
      own.ifPresent(this::notePauses);
      own.ifPresent(last -> findings.addAll(AuditFindings.ofConsumer(lake, name, consumer, last)));
      for (DerivedTable derived : consumer.tables()) {
        tables.add(line(TableName.ofConsumer(name, consumer.name(), derived.name()), own));
      }
    }
    return List.copyOf(tables);
  }

  /** Causes first. */
  private void notePauses(Commit commit) {
    commit.pausesToShow().entrySet().stream()
        .sorted(Comparator.comparing(it -> !it.getValue().cause().equals(it.getKey())))
        .forEach(it -> problem(it.getValue().explain(it.getKey())));
  }

  /** A changed key, pin or rule applies to past records, which the count of rejects leaves out. */
  private void noteLoss(TableName table, long rows) {
    long had =
        earlier.filter(commit -> commit.has(table)).map(commit -> commit.rows(table)).orElse(0L);
    if (rows < had * KEPT_SHARE_MIN) {
      advice.add(
          AdviceCode.LOST_ROWS.of(
              "%s has %s, where it had %s. If nothing deleted them, look at its key, and at its rejects with: refinery status"
                  .formatted(table, Counts.of(rows, "row"), number(had))));
    }
  }

  /** Files whose source says nothing of updates or deletes seldom repeat a key from the start. */
  private void noteNarrowKey(Source source, long firstRecords, long rows) {
    boolean expectsUpdates =
        source.files() == null
            || source.orderBy() != null
            || source.deleteWhen() != null
            || source.history()
            || source.format().isDebezium();
    long superseded = firstRecords - rows;
    if (source.keyed()
        && !expectsUpdates
        && superseded >= SUPERSEDED_RECORDS_MIN
        && superseded > firstRecords * SUPERSEDED_SHARE_MAX) {
      advice.add(
          AdviceCode.NARROW_KEY.of(
              "%s keeps one row for each [%s], so its %s gave %s. If the others are not earlier records of those rows, add a column to its key: the next run brings them back."
                  .formatted(
                      source.name(),
                      String.join(", ", source.key()),
                      Counts.of(firstRecords, "record"),
                      Counts.of(rows, "row"))));
    }
  }

  private void noteRejects(Source source, long records, Multiset<String> rules) {
    String rejected =
        "%d of the %d new records of %s were rejected (%s); see %s."
            .formatted(
                rules.size(),
                records,
                source.name(),
                Joiner.on(", ").join(rules.entrySet()),
                TableName.rejects(project.name()));
    if (rules.contains("unknown_schema")) {
      advice.add(
          AdviceCode.UNKNOWN_SCHEMAS.of(
              "Once the registry has their schemas, this reads the unknown_schema rejects: refinery"
                  + " rebuild "
                  + source.name()));
    }
    if (source.tooManyRejects(rules.size(), records)) {
      problem(rejected + " That is more than its max_rejects allows.");
    } else if (!rules.isEmpty()) {
      findings.add(rejected);
    }
  }

  /** For a table that has no records of its own. */
  private static RunSummary.Table line(TableName table, Optional<Commit> commit) {
    OptionalLong none = OptionalLong.empty();
    return new RunSummary.Table(
        table, commit.map(last -> rows(last, table)).orElse(none), none, none);
  }

  private static OptionalLong rows(Commit commit, TableName table) {
    return commit.has(table) ? OptionalLong.of(commit.rows(table)) : OptionalLong.empty();
  }
}
