package dev.refinery.job.keyed;

import dev.refinery.job.raw.Position;
import dev.refinery.rows.Packed;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * What decides the row of one key. Two of these merge to the same result in either order, and any
 * number of times, so records can come from partitions, raw files and stored tables in any order.
 *
 * <p>A tombstone has no {@code order_by}; it takes the highest that came before it in its
 * partition. So it can beat the best record only from a partition that had that record's value
 * before it.
 *
 * @param best the highest record, counting a tombstone as a delete whose {@code order_by} is null
 */
record KeyRecords(Best best, List<Mark> marks) {
  private static final long NEVER = Long.MAX_VALUE;

  record Best(RowData row, Packed packed, boolean deletes, Position position) {}

  /** A partition's first offset with the best record's {@code order_by}, and its last tombstone. */
  record Mark(int partition, long firstAtTop, @Nullable Position tombstone) {}

  /** One record: a row, or a delete of a kind that {@link NewestPerKey} names. */
  static KeyRecords of(RowData row, Packed packed, RowKind kind, Position at) {
    Position tombstone = kind == NewestPerKey.TOMBSTONE ? at : null;
    return new KeyRecords(
        new Best(row, packed, kind != RowKind.INSERT, at),
        List.of(new Mark(at.partition(), at.offset(), tombstone)));
  }

  KeyRecords merge(KeyRecords other, Comparator<RowData> order) {
    int level = order.compare(best.row(), other.best.row());
    List<Mark> merged = new ArrayList<>(1);
    marks.forEach(mark -> add(merged, mark, level >= 0));
    other.marks.forEach(mark -> add(merged, mark, level <= 0));
    int rank = level != 0 ? level : best.position().compareTo(other.best.position());
    return new KeyRecords(rank >= 0 ? best : other.best, merged);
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

  /** The position of what wins: the best record, or a tombstone that beats it. */
  Position lastWord() {
    Position last = best.position();
    for (Mark mark : marks) {
      Position tombstone = mark.tombstone();
      if (tombstone != null
          && mark.firstAtTop() < tombstone.offset()
          && tombstone.compareTo(last) > 0) {
        last = tombstone;
      }
    }
    return last;
  }

  /** The key's row, or null while it is deleted. */
  @Nullable Best winner() {
    return best.deletes() || !lastWord().equals(best.position()) ? null : best;
  }

  /** Whether this is one record that is no delete, or says no more than one. */
  boolean isPlain() {
    return !best.deletes()
        && marks.size() == 1
        && marks.get(0).tombstone() == null
        && marks.get(0).partition() == best.position().partition();
  }

  List<Integer> partitionsAtTop() {
    return marks.stream().filter(mark -> mark.firstAtTop() != NEVER).map(Mark::partition).toList();
  }
}
