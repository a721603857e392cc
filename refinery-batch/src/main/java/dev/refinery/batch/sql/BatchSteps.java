package dev.refinery.batch.sql;

import dev.refinery.model.RefineryException;
import dev.refinery.runtime.flow.RowFunction;
import dev.refinery.runtime.integrity.Holding;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.runtime.integrity.Steps;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.session.Feed;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** In batch, as SQL. */
public record BatchSteps(String namespace, Feed feed, Select select)
    implements Steps<DataStream<RowData>> {

  /** Runs a SELECT with a {@code %s} for the name of each of these tables. */
  public interface Select {
    DataStream<RowData> run(String sql, List<DataStream<RowData>> tables, RowType result);
  }

  @Override
  public Read<DataStream<RowData>> read(String table, List<String> columns) {
    Feed.Rows rows = feed.read(namespace, table, columns);
    return new Read<>(rows.stream(), Fields.only(columns, rows.table()));
  }

  @Override
  public List<DataStream<RowData>> apply(
      DataStream<RowData> rows, RowFunction function, List<RowType> outputs) {
    return BatchRows.apply(rows, function, outputs);
  }

  @Override
  public DataStream<RowData> union(DataStream<RowData> one, DataStream<RowData> other) {
    return one.union(other);
  }

  @Override
  public DataStream<RowData> leftJoin(
      String table, int number, DataStream<RowData> rows, DataStream<RowData> keys) {
    RowType left = Fields.of(rows.getType());
    return select.run(
        "SELECT c.*, p.f0 AS parent_key FROM %s c LEFT JOIN %s p ON p.f0 = c.f"
            + (left.getFieldCount() - 1),
        List.of(rows, keys),
        Holding.withText(left));
  }

  @Override
  public DataStream<RowData> unlessFailed(
      String table, DataStream<RowData> passed, DataStream<RowData> failures) {
    return passed.union(
        failures.map(
            failure -> {
              throw RefineryException.failed(failure.getString(0).toString());
            },
            passed.getType()));
  }

  @Override
  public DataStream<RowData> orphans(DataStream<RowData> mentions) {
    return select.run(
        """
        SELECT child, parent, missing_key, COUNT(*) FROM %s c
        WHERE child IS NOT NULL AND NOT EXISTS (
          SELECT 1 FROM %<s p
          WHERE p.child IS NULL AND p.parent = c.parent AND p.missing_key = c.missing_key)
        GROUP BY child, parent, missing_key
        """,
        List.of(mentions), Integrity.ORPHAN_COLUMNS);
  }
}
