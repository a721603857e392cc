package dev.refinery.job.kafka;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.OffsetSet;
import dev.refinery.lake.TableName;
import dev.refinery.lake.files.TableFiles;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Source;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;

/** The audit table of gaps that an operator has accepted. */
public final class GapLog {
  private static final String UNDELETED = "undeleted_offsets";
  private static final RowType COLUMNS =
      (RowType)
          LogicalTypeParser.parse(
              """
              ROW<source STRING, topic STRING, kafka_partition INT, from_offset BIGINT,
                  resumed_offset BIGINT, cause STRING, accepted_at TIMESTAMP_LTZ(6),
                  undeleted_offsets ARRAY<BIGINT>>
              """,
              GapLog.class.getClassLoader());
  private static final Layout LAYOUT = Layout.unpartitioned(COLUMNS);

  private GapLog() {}

  /** Adds the gaps that are not there yet: a run can die between this and its first commit. */
  public static void record(Lake lake, String project, List<Gap> gaps) {
    TableName name = TableName.gaps(project);
    Table table = lake.ensure(name, LAYOUT);
    if (gaps.isEmpty()) {
      return;
    }
    if (table.schema().findField(UNDELETED) == null) {
      table.updateSchema().addColumn(UNDELETED, LAYOUT.schema().findType(UNDELETED)).commit();
    }
    Set<List<Object>> known = new HashSet<>();
    TableSnapshot.head(name, table).forEach(row -> known.add(identity(row)));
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
              TimestampData.fromEpochMillis(System.currentTimeMillis()),
              new GenericArrayData(gap.undeleted().toArray()));
      if (known.add(identity(row)) || !gap.undeleted().isEmpty()) {
        files.append(row);
      }
    }
    AppendFiles append = table.newAppend();
    files.finish().forEach(append::appendFile);
    append.commit();
  }

  /** The rows of a source whose deletes were lost in a gap that has been accepted. */
  static OffsetSet undeleted(Lake lake, String project, Source source) {
    OffsetSet rows = new OffsetSet();
    TableSnapshot.find(lake, TableName.gaps(project))
        .filter(gaps -> gaps.schema().findField(UNDELETED) != null)
        .ifPresent(
            gaps ->
                gaps.forEach(
                    List.of("source", "kafka_partition", UNDELETED),
                    gap -> {
                      if (gap.getString(0).toString().equals(source.name()) && !gap.isNullAt(2)) {
                        ArrayData offsets = gap.getArray(2);
                        for (int i = 0; i < offsets.size(); i++) {
                          rows.add(gap.getInt(1), offsets.getLong(i));
                        }
                      }
                    }));
    return rows;
  }

  private static List<Object> identity(RowData row) {
    return List.of(row.getString(0).toString(), row.getInt(2), row.getLong(3), row.getLong(4));
  }
}
