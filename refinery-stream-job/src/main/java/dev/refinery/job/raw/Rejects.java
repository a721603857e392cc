package dev.refinery.job.raw;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.runtime.integrity.Integrity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.OutputTag;

/** The audit table of rejects. */
public final class Rejects {
  public static final RowType COLUMNS =
      RawRecords.withPosition(Integrity.REJECT_COLUMNS.getFields());

  /** The side output on which a batch operator sends rows of this table. */
  public static final OutputTag<RowData> OUTPUT =
      new OutputTag<>("rejects", InternalTypeInfo.of(COLUMNS));

  private Rejects() {}

  /** By source, how many of the records after {@code since} each rule has rejected. */
  public static Map<String, Multiset<String>> since(TableSnapshot rejects, Offsets since) {
    return among(rejects, rejects.changesSince(null), since);
  }

  /** The same of the rows that these changes added. */
  public static Map<String, Multiset<String>> among(
      TableSnapshot rejects, List<FileChange> changes, Offsets since) {
    Map<String, Multiset<String>> counts = new HashMap<>();
    rejects
        .reader(
            List.of("source", "rule", "action", PositionColumns.PARTITION, PositionColumns.OFFSET))
        .read(
            changes,
            RowKind.INSERT,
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
