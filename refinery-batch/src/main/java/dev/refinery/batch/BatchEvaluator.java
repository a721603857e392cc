package dev.refinery.batch;

import com.google.common.collect.Maps;
import dev.refinery.batch.source.GivenSource;
import dev.refinery.batch.source.SourceRows;
import dev.refinery.batch.sql.BatchSql;
import dev.refinery.batch.sql.StoredSql;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Reshape;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.sql.functions.UserFunctions;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * Works out the tables of a {@link TableGraph} in one batch job, each once and only when asked. SQL
 * reads the tables that are given; any other that it needs is worked out first.
 */
public final class BatchEvaluator {
  private final StreamExecutionEnvironment env;
  private final String project;
  private final Map<String, TableNode> tables;
  private final Function<String, SourceRows> sources;
  private final BatchSql sql;
  private final Set<String> readable;
  private final Map<TableName, DataStream<RowData>> evaluated = new HashMap<>();
  private BiFunction<TableNode.Derived, DataStream<RowData>, DataStream<RowData>> guard =
      (table, rows) -> rows;

  /**
   * Over a graph's {@link TableGraph#tables tables}.
   *
   * @param stored the given tables that are snapshots, by their names in SQL
   * @param date the value of CURRENT_DATE
   */
  public BatchEvaluator(
      StreamExecutionEnvironment env,
      String project,
      UserFunctions functions,
      List<? extends TableNode> tables,
      Function<String, SourceRows> sources,
      Map<String, TableSnapshot> stored,
      LocalDate date) {
    this.env = env;
    this.project = project;
    this.tables = Maps.uniqueIndex(List.<TableNode>copyOf(tables), table -> table.name().name());
    Map<String, SourceRows> made = new HashMap<>();
    this.sources = name -> made.computeIfAbsent(name, sources);
    Map<TableName, TableSnapshot> inputs = new HashMap<>();
    stored.forEach((name, table) -> inputs.put(TableName.phaseOne(project, name), table));
    sql = StoredSql.over(env, project, functions, inputs, date);
    readable = new HashSet<>(stored.keySet());
  }

  /** Gives the rows of a table, by its name in SQL. */
  public void give(String table, DataStream<RowData> rows) {
    readable.add(table);
    sql.provide(project, table, rows);
  }

  /** Has the rows of each derived table pass this step, as they pass its writer in a stream. */
  public void guardWith(
      BiFunction<TableNode.Derived, DataStream<RowData>, DataStream<RowData>> step) {
    guard = step;
  }

  /**
   * A job would pause a table at a second row for a key, so there would be no such table to show.
   */
  public void requireOneRowForEachKey() {
    guardWith(BatchEvaluator::oneForEachKey);
  }

  private static DataStream<RowData> oneForEachKey(
      TableNode.Derived node, DataStream<RowData> rows) {
    List<String> columns = node.plan().definition().key();
    if (columns.isEmpty()) {
      return rows;
    }
    RowKey key = RowKey.of(node.columns(), columns);
    TableName table = node.name();
    return rows.keyBy(key, Packed.TYPE)
        .reduce(
            (first, second) -> {
              throw RefineryException.failed(
                  "The table %s would have several rows for the key %s, so the next run will pause it."
                      .formatted(table, key.describe(key.getKey(first))));
            });
  }

  /** The rows that a table should have. */
  public DataStream<RowData> evaluate(TableNode.Written table) {
    DataStream<RowData> rows = evaluated.get(table.name());
    if (rows == null) {
      table.reads().forEach(this::makeReadable);
      rows = compute(table);
      evaluated.put(table.name(), rows);
    }
    return rows;
  }

  /** What should be said of the rows that fail a table's rules, which it must have. */
  public DataStream<RowData> rejects(TableNode.Derived table) {
    evaluate(table);
    return sql.rejects(table.plan());
  }

  private void makeReadable(String name) {
    if (!readable.contains(name) && tables.get(name) instanceof TableNode.Written table) {
      give(name, evaluate(table));
    }
  }

  private DataStream<RowData> compute(TableNode.Written node) {
    InternalTypeInfo<RowData> type = InternalTypeInfo.of(node.columns());
    if (node instanceof TableNode.Current table) {
      return sources.apply(table.source()).rows();
    } else if (node instanceof TableNode.History table) {
      return sources.apply(table.source()).history();
    } else if (node instanceof TableNode.Derived table) {
      return guard.apply(table, sql.evaluate(table.plan()));
    } else if (node instanceof TableNode.Rejected table) {
      // A derived table's have no position.
      return Stream.concat(
              table.sources().stream().map(sources).map(SourceRows::rejects),
              table.ruled().stream()
                  .map(this::rejects)
                  .map(rows -> Reshape.attach(rows, Integrity.REJECT_COLUMNS, table.columns())))
          .reduce((a, b) -> a.union(b))
          .orElseGet(() -> none(node));
    }
    TableNode.Orphans orphans = (TableNode.Orphans) node;
    orphans.holding().forEach(this::evaluate);
    return orphans.links().isEmpty()
        ? none(node)
        : sql.orphans(orphans.links()).map(row -> row, type);
  }

  private DataStream<RowData> none(TableNode.Written table) {
    return GivenSource.stream(env, table.columns(), List.of());
  }
}
