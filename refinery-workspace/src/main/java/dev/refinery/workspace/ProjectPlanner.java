package dev.refinery.workspace;

import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.job.plan.PhaseOnePlan;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.view.Views;
import dev.refinery.model.Consumer;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.FixedColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;

/** Plans phase 1 and every consumer, any number of times. It changes nothing. */
public final class ProjectPlanner {
  private final UserFunctions functions;
  private final Lake lake;

  /** A table's columns are fixed from its first plan, though they are stored with its rows. */
  private final Map<TableName, String> fixed = new HashMap<>();

  private Set<TableName> unfixed = Set.of();

  public ProjectPlanner(UserFunctions functions, Lake lake) {

    this.functions = functions;
    this.lake = lake;
  }

  /** Plans for sources with these data columns and traits, or throws all of the mistakes. */
  public ProjectGraph plan(
      Project project, Map<String, RowType> columns, Map<String, Traits> traits) {
    return plan(project, columns, traits, new Problems());
  }

  /** The same, but throws the mistakes that were found before together with its own. */
  public ProjectGraph plan(
      Project project,
      Map<String, RowType> columns,
      Map<String, Traits> traits,
      Problems problems) {
    VersionViews.checkRoom(lake, project, problems);
    PhaseOnePlan phaseOne =
        PhaseOnePlan.of(
            project, functions, columns, traits, name -> fixedColumns(project, name), problems);
    accept(phaseOne.graph(), problems);
    List<ConsumerPlan> consumers = new ArrayList<>();
    for (Consumer consumer : project.consumers()) {
      ConsumerPlan plan =
          ConsumerPlan.of(
              project,
              consumer,
              functions,
              phaseOne.inputs(),
              phaseOne.waiting(),
              phaseOne.tables(),
              name -> fixedColumns(project, name),
              problems);
      accept(plan.graph(), problems);
      consumers.add(plan);
    }
    ProjectGraph plans = new ProjectGraph(phaseOne, consumers);
    if (!problems.isEmpty()) {
      // A misspelt column only waits, but is best put right in the same go.
      plans.waiting().forEach(table -> table.causes().forEach(problems::add));
    }
    problems.throwIfAny();
    unfixed = Set.of();
    return plans;
  }

  /**
   * Has the next plan take in the newer fields for these tables, and for the readers of these
   * views.
   */
  public void takeInFields(Set<TableName> tables) {
    unfixed = tables;
  }

  /** Plans for the records that the raw layer has, without a look at Kafka. */
  public ProjectGraph planAsStored(Project project) {
    Project keyed = RecordedColumns.withDatabaseKeys(lake, project);
    SchemaScan scan = SchemaScan.archived(keyed, lake);
    return plan(keyed, scan.columns(), scan.traits());
  }

  /** Fixes the planned tables' columns, and reports what Iceberg could not hold of them. */
  private void accept(TableGraph job, Problems problems) {
    for (TableNode.Derived table : job.derived()) {
      TablePlan plan = table.plan();
      fixed.put(table.name(), plan.fixed().toJson());
      table.layout().check(plan.definition().place(), plan.name(), problems);
    }
  }

  private Optional<String> fixedColumns(TableName name) {
    return Optional.ofNullable(fixed.get(name))
        .or(
            () ->
                lake.find(name)
                    .map(table -> table.properties().get(TableProperty.FIXED_COLUMNS.key())))
        .or(() -> new Views(lake).property(name, TableProperty.FIXED_COLUMNS));
  }

  private Optional<String> fixedColumns(Project project, TableName name) {
    return fixedColumns(name)
        .filter(unused -> !unfixed.contains(name))
        .filter(
            stored ->
                unfixed.stream()
                    .noneMatch(
                        view ->
                            (view.namespace().equals(project.name())
                                    || view.namespace().equals(name.namespace()))
                                && FixedColumns.haveView(stored, view.name())));
  }
}
