package dev.refinery.sql.session;

import dev.refinery.rows.Reshape;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.FixedColumns;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Supplies the rows that SQL reads. */
public interface Feed {
  /** {@code table} is all the columns that the table has now, which may be more than SQL sees. */
  record Rows(DataStream<RowData> stream, RowType table) {}

  /** A stream that is new on each call, with just these columns of the table, in this order. */
  Rows read(String namespace, String table, List<String> columns);

  default DataStream<RowData> read(Relation.Scan scan) {
    return read(scan.namespace(), scan.table(), scan.type());
  }

  /** Without the fields that structs have gained since a table's columns were fixed. */
  default DataStream<RowData> read(String namespace, String table, RowType visible) {
    Rows rows = read(namespace, table, visible.getFieldNames());
    // Not the stream's own type: once that has been asked for, Flink's planner may not set it.
    RowType present = Fields.only(visible.getFieldNames(), rows.table());
    RowType narrow = FixedColumns.common(present, visible);
    return narrow.equals(present) ? rows.stream() : Reshape.attach(rows.stream(), present, narrow);
  }
}
