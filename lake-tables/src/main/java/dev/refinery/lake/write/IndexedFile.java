package dev.refinery.lake.write;

import dev.refinery.lake.files.CompactionPolicy;
import dev.refinery.lake.files.FileOutputs;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * A data file of a table with an index. Its bitmaps are never changed.
 *
 * @param ids the ids of its rows, which it has in rising order, so an id's rank is its position
 * @param deletes oldest first; no position is in two of them
 */
record IndexedFile(DataFile data, Roaring64NavigableMap ids, List<Deletes> deletes)
    implements Serializable, CompactionPolicy.Candidate {
  /** Writing fewer positions than this costs less than the file that holds them. */
  private static final int FEW_POSITIONS = 1000;

  /** Each delete file is at least this many times as large as the next. */
  private static final int SIZE_STEP = 4;

  record Deletes(DeleteFile file, RoaringBitmap positions) implements Serializable {}

  @Override
  public long liveRows() {
    return data.recordCount() - deletes.stream().mapToLong(some -> some.file.recordCount()).sum();
  }

  RoaringBitmap deletedPositions() {
    return RoaringBitmap.or(deletes.stream().map(Deletes::positions).iterator());
  }

  /** The positions of those of these rows that the file has. */
  RoaringBitmap positionsOf(Roaring64NavigableMap rows) {
    RoaringBitmap positions = new RoaringBitmap();
    Roaring64NavigableMap.and(ids, rows).forEach(id -> positions.add((int) ids.rankLong(id) - 1));
    return positions;
  }

  /**
   * Writes a delete file for more positions. It takes the place of the newest small ones, so that a
   * reader opens few, while a commit's cost does not grow with the deletes before it.
   */
  IndexedFile delete(RoaringBitmap more, FileOutputs outputs, FileEdit edit) {
    List<Deletes> kept = new ArrayList<>(deletes);
    RoaringBitmap positions = more.clone();
    while (!kept.isEmpty()
        && kept.get(kept.size() - 1).positions.getCardinality()
            <= Math.max(FEW_POSITIONS, SIZE_STEP * positions.getCardinality())) {
      Deletes absorbed = kept.remove(kept.size() - 1);
      positions.or(absorbed.positions);
      edit.remove(absorbed.file);
    }
    DeleteFile file = outputs.writeDeletes(data, positions);
    edit.add(file);
    kept.add(new Deletes(file.copyWithoutStats(), positions));
    return new IndexedFile(data, ids, kept);
  }

  IndexedFile withoutStats() {
    return new IndexedFile(data.copyWithoutStats(), ids, deletes);
  }
}
