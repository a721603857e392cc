package dev.refinery.cli.check;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.ingest.landing.LandingReport;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.SchemaChanges;
import dev.refinery.lake.view.Views;
import dev.refinery.model.Counts;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.workspace.ProjectGraph;
import dev.refinery.workspace.VersionViews;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;

/** How the planned tables differ from the stored ones, a line for each. */
final class Changes {
  private static final int NAMES_MAX = 8;

  private record Change(char sign, String subject, String what) {}

  private final Lake stored;
  private final List<Change> changes = new ArrayList<>();

  Changes(Project project, Lake stored, ProjectGraph plans, Sources sources) {
    this.stored = stored;
    String name = project.name();
    Optional<Commit> last = CommitLog.last(stored, TableName.commits(name));
    Set<String> kept = new HashSet<>();
    for (SourcePlan source : plans.phaseOne().sources()) {
      addSource(name, source, last, sources.filesOf(source.source()));
      kept.addAll(source.source().tableNames());
    }
    addTables(name, project.tables(), plans.phaseOne().tables(), last, kept);
    addViews(new VersionViews(stored, plans.phaseOne().graph()));
    for (ConsumerPlan consumer : plans.consumers()) {
      addTables(
          TableName.consumerNamespace(name, consumer.name()),
          consumer.consumer().tables(),
          consumer.tables(),
          CommitLog.last(stored, consumer.log()),
          Set.of());
      addViews(new VersionViews(stored, consumer.graph()));
    }
    VersionViews.removed(stored, project).forEach(view -> add('-', view, "the view is dropped"));
    addFormerConsumers(project, plans, last);
  }

  List<String> lines() {
    int width = changes.stream().mapToInt(change -> change.subject().length()).max().orElse(0);
    return changes.stream()
        .map(it -> it.sign() + " " + Strings.padEnd(it.subject(), width, ' ') + "  " + it.what())
        .toList();
  }

  private void addSource(
      String project, SourcePlan source, Optional<Commit> last, Optional<LandingReport> files) {
    TableName name = TableName.phaseOne(project, source.name());
    boolean known = last.filter(it -> it.has(TableName.raw(project, source.name()))).isPresent();
    Optional<Table> table = stored.find(name).filter(unused -> known);
    List<String> what = new ArrayList<>();
    if (table.isEmpty()) {
      what.add("new source");
    } else if (source.waiting() == null && last.orElseThrow().has(name)) {
      if (!source.isDefinitionOf(table.get())) {
        what.add("its key, order, pins or rules changed");
      }
      what.addAll(differences(table.get(), source.layout()));
    }
    files.filter(found -> !found.names().isEmpty()).map(Changes::describe).ifPresent(what::add);
    add(table.isEmpty() ? '+' : '~', name, String.join("; ", what));
    TableName history = TableName.phaseOne(project, source.source().historyName());
    if (HistoryPlan.of(source).isPresent() && last.filter(it -> it.has(history)).isEmpty()) {
      add('+', history, "new history");
    }
  }

  private static String describe(LandingReport files) {
    return "lands %s from %s (%s)%s"
        .formatted(
            Counts.of(files.records(), "record"),
            Counts.of(files.names().size(), "file"),
            files.names().size() <= 2
                ? String.join(", ", files.names())
                : files.names().get(0) + " to " + Iterables.getLast(files.names()),
            files.replacing().isEmpty()
                ? ""
                : "; replaces the earlier content of " + some(files.replacing()));
  }

  /** {@code others} are the job's tables that are not derived. */
  private void addTables(
      String namespace,
      List<DerivedTable> tables,
      PlannedTables planned,
      Optional<Commit> last,
      Set<String> others) {
    Map<String, TablePlan> ready = Maps.uniqueIndex(planned.ready(), TablePlan::name);
    for (DerivedTable definition : tables) {
      TableName name = new TableName(namespace, definition.name());
      TablePlan plan = ready.get(definition.name());
      Optional<Table> table = stored.find(name).filter(it -> it.currentSnapshot() != null);
      if (plan == null) {
        add('?', name, "waits for columns that have not been seen");
      } else if (table.isEmpty()) {
        add('+', name, "new table");
      } else {
        List<String> what = new ArrayList<>();
        if (last.filter(commit -> commit.has(name)).isEmpty()) {
          what.add("is kept up to date again");
        }
        String fixed = table.get().properties().get(TableProperty.FIXED_COLUMNS.key());
        if (fixed == null || !plan.fixed().areOfSameSql(fixed, definition)) {
          what.add("its SQL changed");
        }
        what.addAll(differences(table.get(), Layout.of(definition, plan.columns(), Map.of())));
        add('~', name, String.join("; ", what));
      }
    }
    for (TableName name : stored.list(namespace)) {
      if (last.filter(commit -> commit.has(name)).isPresent()
          && !others.contains(name.name())
          && tables.stream().noneMatch(table -> table.name().equals(name.name()))) {
        add('-', name, "is no longer kept up to date; its rows stay");
      }
    }
  }

  private static List<String> differences(Table table, Layout layout) {
    MapDifference<String, String> columns =
        Maps.difference(SchemaChanges.types(table.schema()), SchemaChanges.types(layout.schema()));
    List<String> what = new ArrayList<>();
    if (!columns.entriesOnlyOnRight().isEmpty()) {
      what.add("gains " + some(columns.entriesOnlyOnRight().keySet()));
    }
    if (!columns.entriesOnlyOnLeft().isEmpty()) {
      what.add("loses " + some(columns.entriesOnlyOnLeft().keySet()));
    }
    columns
        .entriesDiffering()
        .forEach(
            (column, types) ->
                what.add(
                    "%s goes from %s to %s"
                        .formatted(column, types.leftValue(), types.rightValue())));
    if (!layout.partitionsLike(table)) {
      what.add("its partitions changed");
    }
    return what;
  }

  private void addViews(VersionViews views) {
    for (TableName view : views.outdated()) {
      boolean known = new Views(stored).property(view, TableProperty.FIXED_COLUMNS).isPresent();
      add(known ? '~' : '+', view, known ? "the view is replaced" : "new view");
    }
  }

  /** One that a run has already gone on without is no news. */
  private void addFormerConsumers(Project project, ProjectGraph plans, Optional<Commit> last) {
    TableName anyLog = TableName.commits(project.name(), "");
    for (TableName log : stored.list(anyLog.namespace())) {
      if (log.name().startsWith(anyLog.name())
          && plans.consumers().stream().noneMatch(consumer -> consumer.log().equals(log))) {
        String namespace =
            TableName.consumerNamespace(
                project.name(), log.name().substring(anyLog.name().length()));
        CommitLog.last(stored, log)
            .filter(own -> last.filter(upstream -> isUpToDate(project, own, upstream)).isPresent())
            .ifPresent(
                own ->
                    addTables(
                        namespace, List.of(), PlannedTables.NONE, Optional.of(own), Set.of()));
      }
    }
  }

  /** A consumer's commit has the snapshots of phase 1's tables that it read. */
  private static boolean isUpToDate(Project project, Commit own, Commit upstream) {
    Map<String, Long> read =
        Maps.filterKeys(own.snapshots(), table -> table.startsWith(project.name() + "."));
    return upstream.snapshots().entrySet().containsAll(read.entrySet());
  }

  private void add(char sign, TableName table, String what) {
    if (!what.isEmpty()) {
      changes.add(new Change(sign, table.toString(), what));
    }
  }

  private static String some(Collection<String> names) {
    return names.stream().limit(NAMES_MAX).collect(joining(", "))
        + (names.size() > NAMES_MAX ? " and " + (names.size() - NAMES_MAX) + " more" : "");
  }
}
