package dev.refinery.sql;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.RefineryException;
import dev.refinery.sql.integrity.BatchSteps;
import dev.refinery.sql.integrity.Integrity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CloseableIterator;

/** The batch twin: the same SQL and functions, on Flink's batch planner and operators. */
public final class BatchSql {
  /** The namespace of the streams that {@link BatchSteps} reads as tables. */
  private static final String STEPS = "integrity steps";

  private final SqlSession session;
  private final Integrity integrity;
  private final Map<String, DataStream<RowData>> steps = new HashMap<>();
  private final Map<String, DataStream<RowData>> admitted = new HashMap<>();

  public BatchSql(
      StreamExecutionEnvironment env,
      String namespace,
      UserFunctions functions,
      List<Input> inputs,
      Feed feed) {
    session =
        new SqlSession(
            env,
            namespace,
            functions,
            true,
            (space, table, columns) ->
                space.equals(STEPS)
                    ? Projection.attach(requireNonNull(steps.get(table)), columns)
                    : feed.read(space, table, columns));
    integrity = new Integrity(namespace, feed, new BatchSteps(this::step));
    inputs.forEach(session::declare);
  }

  /** The rows that a table should have. */
  public DataStream<RowData> evaluate(TablePlan table) {
    DataStream<RowData> rows = admitted.get(table.name());
    if (rows == null) {
      session.show(table.fixed());
      rows = integrity.admit(table, select(table.sql(), table.columns()));
      if (!table.checks().isEmpty()) {
        admitted.put(table.name(), rows);
      }
    }
    return rows;
  }

  /** What should be said of the rows that fail a table's rules. */
  public DataStream<RowData> rejects(TablePlan table) {
    evaluate(table);
    return integrity.rejects(table);
  }

  /** The orphans of tables that have links. */
  public DataStream<RowData> orphans(PlannedTables tables) {
    tables.ready().stream().filter(t -> !t.checks().holds().isEmpty()).forEach(this::evaluate);
    return integrity.orphans(tables.links());
  }

  private DataStream<RowData> step(String sql, List<DataStream<RowData>> tables, RowType result) {
    List<String> names = new ArrayList<>();
    for (DataStream<RowData> rows : tables) {
      String name = "step " + steps.size();
      steps.put(name, rows);
      session.declare(
          Input.of(STEPS, name, ((InternalTypeInfo<RowData>) rows.getType()).toRowType()));
      names.add(SqlWords.quote(STEPS) + "." + SqlWords.quote(name));
    }
    return select(sql.formatted(names.toArray()), result);
  }

  private DataStream<RowData> select(String sql, RowType columns) {
    Table query = session.tables().sqlQuery(sql);
    session.tables().createStatementSet().add(SqlSession.into(query, columns)).attachAsDataStream();
    return session.takeResult();
  }

  /** A SELECT that has passed validation. */
  public record Query(Table table) {
    public RowType columns() {
      return SqlSession.columnsOf(table);
    }

    public void forEach(Consumer<RowData> rows) throws Exception {
      try (CloseableIterator<RowData> result =
          ((TableResultInternal) table.execute()).collectInternal()) {
        result.forEachRemaining(rows);
      }
    }
  }

  /** Accepts a SELECT and no other statement. */
  public Query query(String sql) {
    try {
      Table written = session.tables().sqlQuery(sql);
      String rewritten = new SqlRewrites(session.tables()).withEveryElement(sql);
      return new Query(rewritten.equals(sql) ? written : session.tables().sqlQuery(rewritten));
    } catch (RuntimeException e) {
      SqlError error = SqlError.of(e);
      throw RefineryException.invalid(
          error.message().startsWith("Unsupported SQL query")
              ? "query only reads: give it one SELECT."
              : "query: " + error.explain(session.inputs()));
    }
  }
}
