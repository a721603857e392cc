package dev.refinery.lake.log;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.Pause;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** A {@link Commit} as a row of its log. */
final class CommitRows {
  static final String ID = "commit_id";

  /** The logs of release 0.1.0 lack the last two until their next commit. */
  static final RowType COLUMNS =
      (RowType)
          LogicalTypeParser.parse(
              """
              ROW<commit_id BIGINT, committed_at TIMESTAMP_LTZ(6), `epoch` STRING,
                  checkpoint BIGINT, fingerprint STRING, upstream_commit BIGINT,
                  offsets ARRAY<ROW<source STRING, topic STRING, topic_id STRING,
                                    kafka_partition INT, next_offset BIGINT, offset_shift BIGINT,
                                    max_timestamp BIGINT, records BIGINT>>,
                  snapshots MAP<STRING NOT NULL, BIGINT>,
                  row_counts MAP<STRING NOT NULL, BIGINT>, sql_date DATE,
                paused ARRAY<ROW<table_name STRING, reflects_commit BIGINT, since TIMESTAMP_LTZ(6),
                  cause STRING, reason STRING>>>
              """,
              CommitRows.class.getClassLoader());

  private static final int OFFSET_FIELDS = 8;
  private static final int PAUSE_FIELDS = 5;

  private CommitRows() {}

  static RowData toRow(Commit commit) {
    Object[] offsets =
        commit.offsets().partitions().stream()
            .map(
                offset ->
                    GenericRowData.of(
                        StringData.fromString(offset.source()),
                        StringData.fromString(offset.topic()),
                        StringData.fromString(offset.topicId()),
                        offset.partition(),
                        offset.nextOffset(),
                        offset.shift(),
                        offset.maxTimestamp(),
                        offset.records()))
            .toArray();
    return GenericRowData.of(
        commit.id(),
        TimestampData.fromInstant(commit.committedAt()),
        StringData.fromString(commit.epoch()),
        commit.checkpoint(),
        StringData.fromString(commit.fingerprint()),
        commit.upstreamCommit(),
        new GenericArrayData(offsets),
        toMapData(commit.snapshots()),
        toMapData(commit.rows()),
        Math.toIntExact(commit.date().toEpochDay()),
        new GenericArrayData(
            commit.paused().entrySet().stream()
                .map(it -> toRow(it.getKey(), it.getValue()))
                .toArray()));
  }

  private static RowData toRow(String table, Pause pause) {
    return GenericRowData.of(
        StringData.fromString(table),
        pause.reflects(),
        TimestampData.fromInstant(pause.since()),
        StringData.fromString(pause.cause()),
        StringData.fromString(pause.reason()));
  }

  private static Map<String, Pause> pauses(ArrayData array) {
    Map<String, Pause> paused = new TreeMap<>();
    for (int i = 0; i < array.size(); i++) {
      RowData row = array.getRow(i, PAUSE_FIELDS);
      paused.put(
          row.getString(0).toString(),
          new Pause(
              row.getLong(1),
              row.getTimestamp(2, 6).toInstant(),
              row.getString(3).toString(),
              row.getString(4).toString()));
    }
    return paused;
  }

  static Commit fromRow(RowData row) {
    ArrayData array = row.getArray(6);
    List<PartitionOffset> offsets = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      RowData offset = array.getRow(i, OFFSET_FIELDS);
      offsets.add(
          new PartitionOffset(
              offset.getString(0).toString(),
              offset.getString(1).toString(),
              offset.getString(2).toString(),
              offset.getInt(3),
              offset.getLong(4),
              offset.getLong(5),
              offset.getLong(6),
              offset.getLong(7)));
    }
    Commit commit =
        new Commit(
            row.getLong(0),
            row.getTimestamp(1, 6).toInstant(),
            row.getString(2).toString(),
            row.getLong(3),
            row.getString(4).toString(),
            row.isNullAt(5) ? null : row.getLong(5),
            new Offsets(offsets),
            fromMapData(row.getMap(7)),
            fromMapData(row.getMap(8)));
    if (row.getArity() > 9 && !row.isNullAt(9)) {
      commit = commit.on(LocalDate.ofEpochDay(row.getInt(9)));
    }
    return row.getArity() > 10 && !row.isNullAt(10)
        ? commit.pausing(pauses(row.getArray(10)))
        : commit;
  }

  private static MapData toMapData(Map<String, Long> map) {
    Map<StringData, Long> data = new LinkedHashMap<>();
    map.forEach((key, value) -> data.put(StringData.fromString(key), value));
    return new GenericMapData(data);
  }

  private static Map<String, Long> fromMapData(MapData data) {
    Map<String, Long> map = new TreeMap<>();
    for (int i = 0; i < data.size(); i++) {
      map.put(data.keyArray().getString(i).toString(), data.valueArray().getLong(i));
    }
    return map;
  }
}
