package dev.refinery.batch.test;

import dev.refinery.batch.BatchEvaluator;
import dev.refinery.batch.source.SourceRows;
import dev.refinery.lake.TableName;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Reference;
import dev.refinery.model.Sql;
import dev.refinery.model.Version;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.text.SqlWords;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** The plans that lead from a test's inputs up to one derived table or version. */
final class Derivation {
  private final String namespace;
  private final String result;
  private final UserFunctions functions;
  private final PlannedTables planned;

  /**
   * Plans the subject.
   *
   * @param inputs by the name in the project's SQL; see {@link #inputName}
   */
  Derivation(Subject subject, Map<String, Input> inputs, UserFunctions functions) {
    this.functions = functions;
    namespace = subject.project().name();
    Set<String> needed = subject.needs(inputs.keySet());
    List<DerivedTable> tables = new ArrayList<>();
    for (DerivedTable table : subject.tables()) {
      if (needed.contains(table.name())) {
        List<Version> versions =
            table.versions().stream()
                .filter(it -> needed.contains(it.name()) && !inputs.containsKey(it.name()))
                .toList();
        Input given = inputs.get(table.name());
        tables.add(
            given == null
                ? new DerivedTable(
                    table.name(),
                    table.place(),
                    table.sql(),
                    table.key(),
                    List.of(),
                    table.rules(),
                    table.references().stream().filter(Reference::hold).toList(),
                    versions,
                    table.view() && !table.name().equals(subject.name()))
                : copyOf(
                    given.name(),
                    table.name(),
                    table.place(),
                    given.columns().getFieldNames().containsAll(table.key())
                        ? table.key()
                        : List.of(),
                    versions));
      }
    }
    DerivedTable own = subject.derived().orElseThrow();
    boolean isVersion = !own.name().equals(subject.name());
    result = isVersion ? subject.name() + " rows" : subject.name();
    if (isVersion) {
      tables.add(copyOf(subject.name(), result, own.place(), List.of(), List.of()));
    }
    SqlPlanner planner = new SqlPlanner(namespace, functions, table -> Optional.empty());
    inputs.values().forEach(planner::declare);
    planned = planner.plan(tables);
  }

  /** A given derived table keeps its key and its versions by selecting its rows from this name. */
  static String inputName(Subject given) {
    boolean derived = given.derived().filter(it -> it.name().equals(given.name())).isPresent();
    return derived ? given.name() + " as given" : given.name();
  }

  private static DerivedTable copyOf(
      String from, String name, Place place, List<String> key, List<Version> versions) {
    Sql sql = new Sql("SELECT * FROM " + SqlWords.quote(from), place);
    return new DerivedTable(name, place, sql, key, List.of(), List.of(), List.of(), versions);
  }

  /** Empty if it {@link #waiting waits}. */
  Optional<TablePlan> plan() {
    return planned.ready().stream().filter(table -> table.name().equals(result)).findFirst();
  }

  /** The first table to wait, for which any others do. */
  Waiting waiting() {
    return planned.waiting().get(0);
  }

  /** Adds its tables to a job, with the rows of its inputs by their names. */
  PlannedTest.Outputs attach(
      StreamExecutionEnvironment env, Map<String, DataStream<RowData>> inputs) {
    List<TableNode.Derived> tables = TableNode.Derived.all(namespace, planned);
    BatchEvaluator batch =
        new BatchEvaluator(
            env,
            namespace,
            functions,
            tables,
            SourceRows.NONE,
            Map.of(),
            LocalDate.now(ZoneOffset.UTC));
    inputs.forEach(batch::give);
    TableNode.Derived table =
        new TableNode.Derived(new TableName(namespace, result), plan().orElseThrow());
    return new PlannedTest.Outputs(
        batch.evaluate(table),
        Optional.of(table).filter(it -> !it.plan().checks().rules().isEmpty()).map(batch::rejects));
  }
}
