package dev.refinery.sql;

import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/** Supplies the rows that SQL reads. */
public interface Feed {
  /** A stream that is new on each call, with just these columns of the table, in this order. */
  DataStream<RowData> read(String namespace, String table, List<String> columns);
}
