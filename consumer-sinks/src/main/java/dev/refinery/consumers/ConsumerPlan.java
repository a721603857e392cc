package dev.refinery.consumers;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.model.Consumer;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.FixedColumns;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A consumer's tables, checked and compiled against phase 1's. */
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
      PlannedTables upstream,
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
    PlannedTables tables = planner.plan(consumer, inputs, waiting, upstream);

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
            graph().definition().stream(),
            tables.ready().stream().map(table -> table.fixed().toJson()))
        .toList();
  }

  /** Why it cannot take this commit of phase 1, in a sentence that quotes no row. */
  public Optional<String> pausedAt(Commit upstream) {
    return upstream.paused().isEmpty()
        ? Optional.empty()
        : upstream
            .pausedAmong(graph().upstream().keySet())
            .map(table -> "Consumer %s is paused, as it reads %s.".formatted(name(), table));
  }

  public TableName log() {
    return TableName.commits(project.name(), name());
  }

  public TableGraph graph() {
    String namespace = TableName.consumerNamespace(project.name(), name());
    List<TableNode.Derived> derived = TableNode.Derived.all(namespace, tables);
    return new TableGraph(
        project.name(),
        namespace,
        log(),
        functions,
        Stream.<TableNode>concat(upstream(), derived.stream()).toList(),
        new TableNode.Rejected(
            TableName.rejects(project.name(), name()),
            Layout.unpartitioned(Integrity.REJECT_COLUMNS),
            List.of(),
            derived,
            consumer.tables().stream().anyMatch(table -> !table.rules().isEmpty())),
        new TableNode.Orphans(
            TableName.orphans(project.name(), name()),
            tables.links(),
            derived,
            consumer.tables().stream().anyMatch(table -> !table.references().isEmpty())),
        tables.versions(),
        tables.waiting());
  }

  private Stream<TableNode.Upstream> upstream() {
    Map<String, Set<String>> read = new LinkedHashMap<>();
    BiConsumer<String, Collection<String>> add =
        (table, columns) -> read.computeIfAbsent(table, unused -> new TreeSet<>()).addAll(columns);
    for (TablePlan table : tables.ready()) {
      table.reads().forEach((name, columns) -> add.accept(name, columns.getFieldNames()));
    }
    Link.columnsOf(tables.links()).asMap().forEach(add);
    tables.ready().forEach(own -> read.remove(own.name()));
    return read.entrySet().stream()
        .map(
            it ->
                new TableNode.Upstream(
                    TableName.phaseOne(project.name(), it.getKey()), it.getValue()));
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
    graph().derived().forEach(table -> keys.put(table.name(), table.plan().definition().key()));
    return PublishedTables.ofConsumer(project, name(), keys);
  }

  /** To every destination but topics. */
  public Destinations delivery() {
    return new Destinations(
        project, consumer, tables.ready().stream().map(TablePlan::definition).toList());
  }
}
