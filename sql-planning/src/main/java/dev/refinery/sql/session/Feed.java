package dev.refinery.sql.session;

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
}
