package dev.refinery.sql.session;

import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Selection;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.batch.BatchRewrites;
import dev.refinery.sql.optimize.Optimizer;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/**
 * Runs plans on Flink's batch joins, aggregates, windows and sorts, which share no code with a
 * stream's.
 */
public final class FlinkBatch {
  private final SqlSession session;
  private final LocalDate today;
  private final Deque<DataStream<RowData>> results = new ArrayDeque<>();

  /** {@code today} is the value of CURRENT_DATE. */
  public FlinkBatch(
      StreamExecutionEnvironment env, SqlSession session, Feed feed, LocalDate today) {
    this.session = session;
    this.today = today;
    session
        .flink()
        .loadModule(
            Connector.NAME,
            new Connector(
                feed, rows -> results.add(new DataStream<>(env, rows.getTransformation()))));
  }

  /** Adds a table's plan to the job. */
  public DataStream<RowData> rows(Relation plan, RowType columns) {
    Table table = table(Selection.of(plan), Types.row(plan.columns()).getFieldNames());
    session
        .flink()
        .createStatementSet()
        .add(table.insertInto(descriptor(Types.row(plan.columns())).build()))
        .attachAsDataStream();
    return results.removeLast().map(row -> row, InternalTypeInfo.of(columns));
  }

  /** A query, in its order. */
  public Table query(SqlSession.Bound query) {
    Selection bound = query.selection();
    Relation plan = SqlSession.withinLimits(() -> Optimizer.plan(bound.rows(), query.ids()));
    return table(
        new Selection(plan, bound.columns(), bound.order(), bound.offset(), bound.fetch()),
        query.columns().getFieldNames());
  }

  private Table table(Selection plan, List<String> names) {
    // Flink reads a table once where it finds the same scan twice.
    Map<List<Object>, QueryOperation> scans = new HashMap<>();
    Selection prepared = new BatchRewrites(Column.Ids.after(plan.rows()), today).apply(plan);
    return ((TableEnvironmentImpl) session.flink())
        .createTable(
            session
                .frontend()
                .inBatch(
                    prepared,
                    names,
                    scan ->
                        scans.computeIfAbsent(
                            List.of(scan.namespace(), scan.table(), scan.type()),
                            unused ->
                                session
                                    .flink()
                                    .from(
                                        descriptor(scan.type())
                                            .option(Connector.NAMESPACE, scan.namespace())
                                            .option(Connector.TABLE, scan.table())
                                            .build())
                                    .getQueryOperation())));
  }

  private static TableDescriptor.Builder descriptor(RowType columns) {
    return TableDescriptor.forConnector(Connector.NAME)
        .schema(Schema.newBuilder().fromRowDataType(DataTypes.of(columns)).build());
  }
}
