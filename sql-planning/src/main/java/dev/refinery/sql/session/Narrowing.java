package dev.refinery.sql.session;

import dev.refinery.rows.Reshape;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.FixedColumns;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Leaves out the fields that structs have gained since a table's columns were fixed. */
final class Narrowing {
  private Narrowing() {}

  static DataStream<RowData> attach(Feed.Rows rows, RowType visible) {
    // Not the stream's own type: once that has been asked for, the planner may not set it.
    RowType present = Fields.only(visible.getFieldNames(), rows.table());
    RowType narrow = FixedColumns.common(present, visible);
    return narrow.equals(present) ? rows.stream() : Reshape.attach(rows.stream(), present, narrow);
  }
}
