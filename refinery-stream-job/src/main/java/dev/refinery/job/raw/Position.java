package dev.refinery.job.raw;

import dev.refinery.model.PositionColumns;
import dev.refinery.rows.Varints;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Comparator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;

/** A record's place, which breaks ties: by offset within a partition, and by time across them. */
public record Position(long maxTimestamp, int partition, long offset)
    implements Comparable<Position> {
  private static final Comparator<Position> ORDER =
      Comparator.comparingLong(Position::maxTimestamp)
          .thenComparingInt(Position::partition)
          .thenComparingLong(Position::offset);
  private static final int OFFSET = PositionColumns.ALL.indexOf(PositionColumns.OFFSET);
  private static final int MAX_TIMESTAMP =
      PositionColumns.ALL.indexOf(PositionColumns.MAX_TIMESTAMP);

  /** From a row whose position columns begin at {@code first}. */
  public static Position of(RowData row, int first) {
    return new Position(
        row.getTimestamp(first + MAX_TIMESTAMP, 6).getMillisecond(),
        row.getInt(first),
        row.getLong(first + OFFSET));
  }

  /** Replaces the row's position; the parts that this lacks become null. */
  public void setIn(GenericRowData row, int first) {
    for (int i = 0; i < PositionColumns.ALL.size(); i++) {
      row.setField(first + i, null);
    }
    row.setField(first, partition);
    row.setField(first + OFFSET, offset);
    row.setField(first + MAX_TIMESTAMP, TimestampData.fromEpochMillis(maxTimestamp));
  }

  @Override
  public int compareTo(Position other) {
    return ORDER.compare(this, other);
  }

  public void write(DataOutput out) throws IOException {
    Varints.write(maxTimestamp, out);
    Varints.write(partition, out);
    Varints.write(offset, out);
  }

  public static Position read(DataInput in) throws IOException {
    return new Position(Varints.read(in), (int) Varints.read(in), Varints.read(in));
  }
}
