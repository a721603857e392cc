package dev.refinery.job;

import dev.refinery.job.kafka.Gap;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.lake.write.TableFiles;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;

/** The audit table of gaps that an operator has accepted. */
final class GapLog {
  private static final RowType COLUMNS =
      (RowType)
          LogicalTypeParser.parse(
              """
              ROW<source STRING, topic STRING, kafka_partition INT, from_offset BIGINT,
                  resumed_offset BIGINT, cause STRING, accepted_at TIMESTAMP_LTZ(6)>
              """,
              GapLog.class.getClassLoader());

  private GapLog() {}

  /** Adds the gaps that are not there yet: a run can die between this and its first commit. */
  static void record(Lake lake, String project, List<Gap> gaps) {
    TableName name = TableName.gaps(project);
    Table table = lake.ensure(name, Layout.unpartitioned(COLUMNS));
    if (gaps.isEmpty()) {
      return;
    }
    Set<List<Object>> known = new HashSet<>();
    TableVersion.head(name, table).forEach(row -> known.add(identity(row)));
    TableFiles files = new TableFiles(table, COLUMNS);
    for (Gap gap : gaps) {
      RowData row =
          GenericRowData.of(
              StringData.fromString(gap.resumed().source()),
              StringData.fromString(gap.resumed().topic()),
              gap.resumed().partition(),
              gap.from(),
              gap.resumed().nextOffset(),
              StringData.fromString(gap.cause()),
              TimestampData.fromEpochMillis(System.currentTimeMillis()));
      if (known.add(identity(row))) {
        files.append(row);
      }
    }
    AppendFiles append = table.newAppend();
    files.finish().forEach(append::appendFile);
    append.commit();
  }

  private static List<Object> identity(RowData row) {
    return List.of(row.getString(0).toString(), row.getInt(2), row.getLong(3), row.getLong(4));
  }
}
