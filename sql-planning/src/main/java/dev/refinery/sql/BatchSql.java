package dev.refinery.sql;

import dev.refinery.model.RefineryException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CloseableIterator;

/** The batch twin: the same SQL and functions, on Flink's batch planner and operators. */
public final class BatchSql {
  private final SqlSession session;

  public BatchSql(
      StreamExecutionEnvironment env,
      String namespace,
      UserFunctions functions,
      List<Input> inputs,
      Feed feed) {
    session = new SqlSession(env, namespace, functions, true, feed);
    inputs.forEach(session::declare);
  }

  /** The rows that a table should have. */
  public DataStream<RowData> evaluate(TablePlan table) {
    session.show(table.fixed());
    Table query = session.tables().sqlQuery(table.sql());
    session
        .tables()
        .createStatementSet()
        .add(SqlSession.into(query, table.columns()))
        .attachAsDataStream();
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
