package dev.refinery.job.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MoreCollectors;
import dev.refinery.job.raw.Rejects;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.schema.FixedColumns;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/**
 * Phase 1 as a value: its sources and derived tables, checked and compiled.
 *
 * @param inputs the tables that consumers may read
 */
public record PhaseOnePlan(
    String project,
    UserFunctions functions,
    List<SourcePlan> sources,
    PlannedTables tables,
    List<Input> inputs) {
  /**
   * Plans the project. It changes nothing.
   *
   * @param columns by source, the data columns that its records gave
   * @param traits by source; without rows, it is too early to fix its columns
   * @param fixedColumns gives the {@link FixedColumns} that were stored for a table
   * @param problems takes the mistakes; the plan must not be run if there are any
   */
  public static PhaseOnePlan of(
      Project project,
      UserFunctions functions,
      Map<String, RowType> columns,
      Map<String, Traits> traits,
      Function<TableName, Optional<String>> fixedColumns,
      Problems problems) {
    SqlPlanner planner =
        new SqlPlanner(
            project.name(),
            functions,
            table -> fixedColumns.apply(TableName.phaseOne(project.name(), table)),
            problems);
    List<Input> inputs = new ArrayList<>();
    List<SourcePlan> sources = new ArrayList<>();
    for (Source source : project.sources()) {
      RowType dataColumns = requireNonNull(columns.get(source.name()));
      Traits shown = requireNonNull(traits.get(source.name()));
      boolean unseen = SourcePlan.isUnseen(dataColumns, shown);
      SourcePlan plan = SourcePlan.of(source, dataColumns, shown, planner, problems);
      sources.add(plan);
      HistoryPlan.waiting(plan).ifPresent(planner::declare);
      if (plan.waiting() != null) {
        planner.declare(plan.waiting(), plan.columns(), unseen || problems.inDoubt(source.name()));
      } else {
        plan.layout().check(source.place(), source.name(), problems);
        Stream.concat(
                Stream.of(plan.asInput(project.name())),
                HistoryPlan.of(plan).map(history -> history.asInput(project.name())).stream())
            .forEach(input -> inputs.add(unseen ? input.asProvisional() : input));
        planner.declare(source.name(), source.references());
      }
    }
    inputs.forEach(planner::declare);
    PlannedTables tables = planner.plan(project.definitions());

    tables.ready().forEach(table -> inputs.add(table.asInput(project.name())));
    return new PhaseOnePlan(project.name(), functions, sources, tables, inputs);
  }

  public TableGraph graph() {
    List<TableNode> nodes = new ArrayList<>();
    for (SourcePlan source : sources) {
      if (source.waiting() == null) {
        TableName name = TableName.phaseOne(project, source.name());
        nodes.add(new TableNode.Current(name, source.columns(), source.name()));
      }
      HistoryPlan.of(source)
          .map(
              history ->
                  new TableNode.History(history.table(project), history.columns(), source.name()))
          .ifPresent(nodes::add);
    }
    List<TableNode.Derived> derived = TableNode.Derived.all(project, tables);
    nodes.addAll(derived);
    return new TableGraph(
        project,
        project,
        TableName.commits(project),
        functions,
        nodes,
        new TableNode.Rejected(
            TableName.rejects(project),
            new Layout(Rejects.COLUMNS, List.of(), SourcePlan.definitions(sources)),
            sources.stream().map(SourcePlan::name).toList(),
            derived,
            true),
        new TableNode.Orphans(
            TableName.orphans(project), tables.links(), derived, !tables.links().isEmpty()),
        tables.versions(),
        waiting());
  }

  public SourcePlan source(String name) {
    return sources.stream()
        .filter(source -> source.name().equals(name))
        .collect(MoreCollectors.onlyElement());
  }

  /** The key of each table that does not wait. An append-only source's is a record's position. */
  public Map<TableName, List<String>> keys() {
    Map<TableName, List<String>> keys = new LinkedHashMap<>();
    for (SourcePlan source : sources) {
      if (source.waiting() == null) {
        keys.put(
            TableName.phaseOne(project, source.name()),
            source.source().keyed()
                ? source.source().key()
                : List.of(PositionColumns.PARTITION, PositionColumns.OFFSET));
      }
    }
    tables
        .ready()
        .forEach(
            table -> keys.put(TableName.phaseOne(project, table.name()), table.definition().key()));
    return keys;
  }

  public List<Waiting> waiting() {
    return Stream.concat(
            sources.stream()
                .flatMap(
                    source ->
                        Stream.concat(
                            Stream.ofNullable(source.waiting()),
                            HistoryPlan.waiting(source).stream())),
            tables.waiting().stream())
        .toList();
  }
}
