package dev.refinery.job;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Layout;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.sql.Input;
import dev.refinery.sql.PlannedTables;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.TablePlan;
import dev.refinery.sql.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/** Phase 1 as a value: its sources and derived tables, checked and compiled. */
public record PurePlan(String project, List<SourcePlan> sources, PlannedTables tables) {

  /** Plans the project for sources with these data columns. It changes nothing. */
  public static PurePlan of(Project project, Map<String, RowType> columns) {
    SqlPlanner planner = new SqlPlanner(project.name());
    List<SourcePlan> sources = new ArrayList<>();
    for (Source source : project.sources()) {
      SourcePlan plan = SourcePlan.of(source, requireNonNull(columns.get(source.name())), planner);
      sources.add(plan);
      if (plan.waiting() != null) {
        planner.declare(plan.waiting());
      } else {
        plan.layout().check(source.place(), source.name());
        planner.declare(plan.asInput(project.name()));
      }
    }
    PlannedTables tables = planner.plan(project.tables());
    tables.ready().forEach(table -> layout(table).check(table.definition().place(), table.name()));
    return new PurePlan(project.name(), sources, tables);
  }

  static Layout layout(TablePlan table) {
    return new Layout(table.columns(), table.definition().partitionBy(), Map.of());
  }

  public List<SourcePlan> readySources() {
    return sources.stream().filter(source -> source.waiting() == null).toList();
  }

  /** The tables that consumers may read. */
  public List<Input> inputs() {
    return Stream.concat(
            readySources().stream().map(source -> source.asInput(project)),
            tables.ready().stream().map(table -> table.asInput(project)))
        .toList();
  }

  public List<Waiting> waiting() {
    return Stream.concat(
            sources.stream().flatMap(source -> Stream.ofNullable(source.waiting())),
            tables.waiting().stream())
        .toList();
  }
}
