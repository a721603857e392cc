package dev.refinery.job;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.PositionColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** The audit table of rejects. */
public final class Rejects {
  private Rejects() {}

  /** What is said of a derived table's rows, in this table's columns. */
  public static DataStream<RowData> withNoPosition(DataStream<RowData> rejects) {
    return rejects.map(
        row ->
            new JoinedRowData(
                row.getRowKind(), row, new GenericRowData(RawRecords.POSITION.size())),
        InternalTypeInfo.of(Refiner.REJECT_COLUMNS));
  }

  /** By source, how many of the records after {@code since} each rule has rejected. */
  public static Map<String, Multiset<String>> since(TableVersion rejects, Offsets since) {
    Map<String, Multiset<String>> counts = new HashMap<>();
    rejects.forEach(
        List.of("source", "rule", "action", PositionColumns.PARTITION, PositionColumns.OFFSET),
        row -> {
          String source = row.getString(0).toString();
          if (row.getString(2).toString().equals("reject")
              && !row.isNullAt(4)
              && row.getLong(4) >= since.next(source, row.getInt(3))) {
            counts
                .computeIfAbsent(source, unused -> TreeMultiset.create())
                .add(row.getString(1).toString());
          }
        });
    return counts;
  }
}
