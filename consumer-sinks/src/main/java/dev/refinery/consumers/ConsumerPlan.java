package dev.refinery.consumers;

import com.google.common.collect.Multimaps;
import dev.refinery.lake.TableName;
import dev.refinery.model.Consumer;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.FixedColumns;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A consumer's tables, checked and compiled against the pure tables. */
public record ConsumerPlan(
    Project project, Consumer consumer, UserFunctions functions, PlannedTables tables) {

  /**
   * Plans a consumer. It changes nothing.
   *
   * @param fixedColumns gives the {@link FixedColumns} that were stored for a table
   * @param problems takes the mistakes; the plan must not be run if there are any
   */
  public static ConsumerPlan of(
      Project project,
      Consumer consumer,
      UserFunctions functions,
      List<Input> phaseOne,
      List<Waiting> waiting,
      PlannedTables shared,
      Function<TableName, Optional<String>> fixedColumns,
      Problems problems) {
    SqlPlanner planner =
        new SqlPlanner(
            project.name(),
            functions,
            table ->
                fixedColumns.apply(TableName.ofConsumer(project.name(), consumer.name(), table)),
            problems);
    // Even an append-only table takes its rows back when phase 1 starts over.
    List<Input> inputs = phaseOne.stream().map(Input::retractable).toList();
    PlannedTables tables = planner.plan(consumer, inputs, waiting, shared);

    // A destination that could never be written is refused before anything runs.
    DestinationLimits.check(project, consumer, tables.ready(), problems);
    return new ConsumerPlan(project, consumer, functions, tables);
  }

  public String name() {
    return consumer.name();
  }

  /** All that tells two plans of one consumer apart. */
  public List<String> fingerprints() {
    return Stream.concat(
            tables.ready().stream().map(table -> table.fingerprint() + table.fixed().toJson()),
            tables.links().stream().map(Link::toString))
        .toList();
  }

  public TableName log() {
    return TableName.commits(project.name(), name());
  }

  public TableName rejects() {
    return TableName.rejects(project.name(), name());
  }

  public TableName orphans() {
    return TableName.orphans(project.name(), name());
  }

  public TableName nameOf(TablePlan table) {
    return TableName.ofConsumer(project.name(), name(), table.name());
  }

  /** The pure tables that it reads, each with the columns that it uses. */
  public Map<TableName, Set<String>> reads() {
    Set<String> own = tables.ready().stream().map(TablePlan::name).collect(Collectors.toSet());
    Map<TableName, Set<String>> reads = new LinkedHashMap<>();
    for (TablePlan table : tables.ready()) {
      table
          .reads()
          .forEach(
              (name, columns) -> {
                if (!own.contains(name)) {
                  reads
                      .computeIfAbsent(
                          TableName.phaseOne(project.name(), name), unused -> new TreeSet<>())
                      .addAll(columns.getFieldNames());
                }
              });
    }
    Multimaps.filterKeys(tables.linked(), name -> !own.contains(name))
        .forEach(
            (name, column) ->
                reads
                    .computeIfAbsent(
                        TableName.phaseOne(project.name(), name), unused -> new TreeSet<>())
                    .add(column));
    return reads;
  }

  /** Whether a destination takes the tables' changes, where a snapshot export reads them whole. */
  boolean followsChanges() {
    return !publication().tables().isEmpty()
        || consumer.destinations().stream()
            .anyMatch(
                to ->
                    to instanceof DestinationSpec.Files files
                        ? files.mode() == DestinationSpec.Files.Mode.CHANGES
                        : !(to instanceof DestinationSpec.Iceberg));
  }

  public PublishedTables publication() {
    Map<TableName, List<String>> keys = new LinkedHashMap<>();
    tables.ready().forEach(table -> keys.put(nameOf(table), table.definition().key()));
    return PublishedTables.ofConsumer(project, name(), keys);
  }

  /** To every destination but topics. */
  public Destinations delivery() {
    return new Destinations(
        project, consumer, tables.ready().stream().map(TablePlan::definition).toList());
  }
}
