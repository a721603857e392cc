package dev.refinery.runtime.integrity;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/** The parts of {@link Integrity} that look across rows. A stream and batch share none. */
public interface Steps {

  /** Each row, whose last column is a key's text, followed by its match in {@code keys} or null. */
  DataStream<RowData> leftJoin(String uid, DataStream<RowData> rows, DataStream<RowData> keys);

  /** The rows that a {@link RuleGate} passed. Its failures pause the table, or end a batch job. */
  DataStream<RowData> unlessFailed(String table, SingleOutputStreamOperator<RowData> passed);

  /** Of {@link Mentions}, the rows of the audit table of orphans. */
  DataStream<RowData> orphans(DataStream<RowData> mentions);
}
