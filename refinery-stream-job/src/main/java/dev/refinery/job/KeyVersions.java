package dev.refinery.job;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * What decides the row of one key. Two of these merge to the same result in either order, so
 * records can be replayed from files, and read from partitions, in any order.
 *
 * <p>A tombstone has no {@code order_by}; it takes the highest that came before it in its
 * partition. So it can win only from a partition that had a record at the top value before it.
 *
 * @param best the highest record that is not a tombstone
 */
record KeyVersions(@Nullable Best best, List<Mark> marks) {
  private static final long NEVER = Long.MAX_VALUE;

  /** Breaks ties in {@code order_by}: follows offsets within a partition, and time across them. */
  record Position(long maxTimestamp, int partition, long offset) implements Comparable<Position> {
    private static final Comparator<Position> ORDER =
        Comparator.comparingLong(Position::maxTimestamp)
            .thenComparingInt(Position::partition)
            .thenComparingLong(Position::offset);

    @Override
    public int compareTo(Position other) {
      return ORDER.compare(this, other);
    }

    void write(DataOutput out) throws IOException {
      out.writeLong(maxTimestamp);
      out.writeInt(partition);
      out.writeLong(offset);
    }

    static Position read(DataInput in) throws IOException {
      return new Position(in.readLong(), in.readInt(), in.readLong());
    }
  }

  record Best(BinaryRowData row, boolean deletes, Position position) {}

  /** A partition's first offset with the best record's {@code order_by}, and its last tombstone. */
  record Mark(int partition, long firstAtTop, @Nullable Position tombstone) {}

  static KeyVersions of(Best record) {
    Position at = record.position();
    return new KeyVersions(record, List.of(new Mark(at.partition(), at.offset(), null)));
  }

  static KeyVersions tombstone(Position at) {
    return new KeyVersions(null, List.of(new Mark(at.partition(), NEVER, at)));
  }

  KeyVersions merge(KeyVersions other, Comparator<RowData> order) {
    int level =
        best == null || other.best == null
            ? Boolean.compare(best != null, other.best != null)
            : order.compare(best.row(), other.best.row());
    List<Mark> merged = new ArrayList<>(1);
    marks.forEach(mark -> add(merged, mark, level >= 0));
    other.marks.forEach(mark -> add(merged, mark, level <= 0));
    int rank =
        level == 0 && best != null && other.best != null
            ? best.position().compareTo(other.best.position())
            : level;
    return new KeyVersions(rank >= 0 ? best : other.best, merged);
  }

  private static void add(List<Mark> marks, Mark mark, boolean atTop) {
    long first = atTop ? mark.firstAtTop() : NEVER;
    Position tombstone = mark.tombstone();
    for (Iterator<Mark> each = marks.iterator(); each.hasNext(); ) {
      Mark same = each.next();
      if (same.partition() == mark.partition()) {
        first = Math.min(first, same.firstAtTop());
        if (same.tombstone() != null
            && (tombstone == null || same.tombstone().compareTo(tombstone) > 0)) {
          tombstone = same.tombstone();
        }
        each.remove();
      }
    }
    if (first != NEVER || tombstone != null) {
      marks.add(new Mark(mark.partition(), first, tombstone));
    }
  }

  /** The key's row, or null while it is deleted. */
  @Nullable Best winner(RowData.FieldGetter orderBy) {
    if (best == null || best.deletes()) {
      return null;
    }
    for (Mark mark : marks) {
      Position tombstone = mark.tombstone();
      if (tombstone != null
          && tombstone.compareTo(best.position()) > 0
          && (mark.firstAtTop() < tombstone.offset()
              || orderBy.getFieldOrNull(best.row()) == null)) {
        return null;
      }
    }
    return best;
  }
}
