package dev.refinery.cli.status;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.scan.Arrivals;
import dev.refinery.job.scan.FutureRows;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Project;
import dev.refinery.model.Reference;
import dev.refinery.model.Rule;
import dev.refinery.model.Source;
import dev.refinery.model.Version;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.schemas.fields.ColumnLayout;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.workspace.ProjectGraph;
import dev.refinery.workspace.ProjectPlanner;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.flink.FlinkSchemaUtil;

/** What the project's SQL reads and waits for, given the columns that the sources' tables have. */
final class SqlUses {
  private final Project project;
  private final Map<String, SourcePlan> sources = new HashMap<>();
  private final List<TablePlan> ready = new ArrayList<>();

  /** By the name of a job. */
  private final Map<String, List<Waiting>> waiting = new HashMap<>();

  /** Knows only the names in the SQL. Before a first commit there is nothing to plan against. */
  SqlUses(Project project) {
    this.project = project;
  }

  void plan(Lake lake) throws IOException {
    Map<String, RowType> columns = new HashMap<>();
    Map<String, Traits> traits = new HashMap<>();
    for (Source source : project.sources()) {
      RecordedColumns recorded = RecordedColumns.of(lake, project.name(), source);
      columns.put(source.name(), columns(lake, source, recorded.columns()));
      traits.put(source.name(), recorded.traits());
    }
    try (UserFunctions functions = UserFunctions.load(project)) {
      ProjectGraph plans = new ProjectPlanner(functions, lake).plan(project, columns, traits);
      plans.phaseOne().sources().forEach(source -> sources.put(source.name(), source));
      for (TableGraph job : plans.jobs()) {
        job.derived().forEach(table -> ready.add(table.plan()));
      }
      waiting.put(Status.PHASE_ONE, plans.phaseOne().waiting());
      for (ConsumerPlan consumer : plans.consumers()) {

        waiting.put(consumer.name(), consumer.tables().waiting());
      }
    }
  }

  /** A column whose pin has gone keeps its type: only a scan of the raw table could tell better. */
  private RowType columns(Lake lake, Source source, RowType recorded) {
    List<RowType.RowField> fields =
        new ArrayList<>(ColumnLayout.withPins(source, recorded).getFields());
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    fields.forEach(field -> taken.add(field.getName()));
    taken.addAll(PositionColumns.ALL);
    taken.add(PositionColumns.DEBEZIUM_TIME);
    lake.find(phaseOne(source.name())).stream()
        .flatMap(table -> FlinkSchemaUtil.convert(table.schema()).getFields().stream())
        .filter(field -> !taken.contains(field.getName()))
        .forEach(fields::add);
    return new RowType(recorded.isNullable(), fields);
  }

  /** Reasons that complete "It waits for", also where just a version or a reference does. */
  List<String> waitsFor(
      String job, String table, List<Version> versions, List<Reference> references) {
    List<Waiting> all = waiting.getOrDefault(job, List.of());
    List<String> own =
        all.stream().filter(it -> it.table().equals(table)).map(Waiting::reason).toList();
    List<String> parts =
        Stream.concat(
                versions.stream().map(Version::name),
                references.stream().map(reference -> reference.describe(table)))
            .toList();
    return !own.isEmpty()
        ? own
        : all.stream()
            .filter(it -> parts.contains(it.table()))
            .map(it -> it.reason() + " This holds up only " + it.table() + ".")
            .toList();
  }

  /**
   * The tables and views that one names. {@code siblings} are those of its consumer, if it has one.
   */
  List<String> reads(TableName name, DerivedTable table, List<DerivedTable> siblings) {
    Set<String> names = new HashSet<>(Outline.of(table.sql().text()).tableNames());
    table.references().stream().filter(Reference::hold).map(Reference::parent).forEach(names::add);
    Predicate<DerivedTable> named = other -> names.stream().anyMatch(other::gives);
    return Streams.concat(
            project.sources().stream()
                .flatMap(source -> source.tableNames().stream())
                .filter(names::contains)
                .map(this::phaseOne),
            project.definitions().stream().filter(named).map(other -> phaseOne(other.name())),
            siblings.stream()
                .filter(named)
                .map(other -> new TableName(name.namespace(), other.name())))
        .filter(other -> !other.equals(name))
        .map(TableName::toString)
        .toList();
  }

  List<Arrivals.Stopped> stoppedColumns(
      Source source, TableSnapshot raw, TableSnapshot table, Offsets read) {
    SourcePlan plan = sources.get(source.name());
    if (plan == null) {
      return List.of();
    }
    Set<String> used = new HashSet<>();
    Set<String> words = new HashSet<>();
    for (TablePlan reader : ready) {
      for (RowType columns :
          Maps.filterKeys(reader.reads(), source.tableNames()::contains).values()) {
        used.addAll(columns.getFieldNames());
      }
    }
    project.allDefinitions().forEach(each -> words.addAll(Outline.of(each.sql().text()).names()));
    Stream.concat(source.rules().stream().map(Rule::check), Stream.ofNullable(source.deleteWhen()))
        .forEach(condition -> words.addAll(Outline.ofValue(condition.text()).names()));
    return new Arrivals(plan, raw, read, used, words).stopped(table);
  }

  Optional<FutureRows> futureRows(
      Source source, TableSnapshot raw, TableSnapshot table, Offsets read) {
    return Optional.ofNullable(sources.get(source.name()))
        .filter(plan -> plan.waiting() == null)
        .flatMap(plan -> FutureRows.find(plan, table, raw, read, Instant.now()));
  }

  private TableName phaseOne(String table) {
    return TableName.phaseOne(project.name(), table);
  }
}
