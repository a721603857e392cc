package dev.refinery.job;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.PositionColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileScanTask;

/** Reads the audit table of rejects. */
public final class Rejects {
  private Rejects() {}

  /** By source, how many of the records after {@code since} each rule has rejected. */
  public static Map<String, Multiset<String>> since(TableVersion rejects, Offsets since) {
    Map<String, Multiset<String>> counts = new HashMap<>();
    RowReader reader =
        rejects.reader(
            List.of("source", "rule", "action", PositionColumns.PARTITION, PositionColumns.OFFSET));
    for (FileScanTask file : rejects.files()) {
      reader.read(
          file,
          row -> {
            String source = row.getString(0).toString();
            if (row.getString(2).toString().equals("reject")
                && row.getLong(4) >= since.next(source, row.getInt(3))) {
              counts
                  .computeIfAbsent(source, unused -> TreeMultiset.create())
                  .add(row.getString(1).toString());
            }
          });
    }
    return counts;
  }
}
