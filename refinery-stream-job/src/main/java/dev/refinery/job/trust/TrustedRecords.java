package dev.refinery.job.trust;

import dev.refinery.job.raw.Replacements;
import dev.refinery.lake.Offsets;
import dev.refinery.model.PositionColumns;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * The records that stored tables stand for, as filters on any table that has a position.
 *
 * @param before those before these offsets
 * @param replacements all that will be read; no row of a record that they void counts
 * @param strict whether a keyed source's tables stand for no later record either. Otherwise they
 *     may be taken whole, as a key's records can be merged twice.
 */
public record TrustedRecords(Offsets before, Replacements replacements, boolean strict)
    implements Serializable {
  public static final TrustedRecords NONE =
      new TrustedRecords(Offsets.NONE, new Replacements(), false);

  /** A test that can travel with a job. */
  public interface RowFilter extends Predicate<RowData>, Serializable {}

  /** Passes the rows of the trusted records. */
  public RowFilter covers(RowType columns) {
    int partition = columns.getFieldIndex(PositionColumns.PARTITION);
    int offset = columns.getFieldIndex(PositionColumns.OFFSET);
    Map<Integer, Long> ends = new HashMap<>();
    before.partitions().forEach(at -> ends.put(at.partition(), at.nextOffset()));
    return row ->
        !row.isNullAt(partition)
            && !row.isNullAt(offset)
            && row.getLong(offset) < ends.getOrDefault(row.getInt(partition), 0L);
  }

  /** Passes the rows of the records that have to be decoded. */
  public RowFilter later(RowType columns) {
    RowFilter covered = covers(columns);
    return row -> !covered.test(row);
  }

  /** Passes those rows of a keyed source's table or tombstones that may be merged with records. */
  public RowFilter mergeable(RowType columns) {
    return strict ? covers(columns) : row -> true;
  }
}
