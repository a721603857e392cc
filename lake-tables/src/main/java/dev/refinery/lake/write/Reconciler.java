package dev.refinery.lake.write;

import static com.google.common.base.Preconditions.checkState;

import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.files.StoredFile;
import dev.refinery.lake.read.RowReader;
import dev.refinery.rows.RowFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * One subtask's share of a table's stored rows, while its job works the table out again. A row that
 * comes out as it is stored claims that one, and is not written. The result is right however the
 * files are shared out, but a row in another subtask's file is written again.
 */
public final class Reconciler {
  private final TargetTable target;
  private final long snapshot;
  private final RowFormat format;
  private final RowPool pool;
  private final List<IndexedFile> files = new ArrayList<>();
  private final Roaring64NavigableMap unclaimed = new Roaring64NavigableMap();
  private final @Nullable Roaring64NavigableMap unclaimedBefore;
  private long endId;

  /**
   * Reads the files whose first row {@code isOwn}, which must hold in exactly one subtask.
   *
   * @param unclaimedBefore as a checkpoint has them, or null at the first start
   */
  public Reconciler(
      TargetTable target,
      StoredFiles stored,
      Predicate<RowData> isOwn,
      @Nullable Roaring64NavigableMap unclaimedBefore,
      Path scratch)
      throws IOException {
    this.unclaimedBefore = unclaimedBefore;
    this.target = target;
    snapshot = stored.snapshot();
    format = new RowFormat(target.columns());
    RowReader reader = new RowReader(target.table(), target.table().schema());
    try {
      List<StoredFile> own =
          stored.files().stream()
              .filter(file -> reader.startsWith(file.withoutDeletes().task(target.table()), isOwn))
              .toList();
      pool = new RowPool(scratch, own.stream().mapToLong(file -> file.data().recordCount()).sum());
      own.forEach(file -> adopt(file, reader));
    } catch (RuntimeException e) {
      PlanOutdated outdated = new PlanOutdated(PlanOutdated.Cause.ROWS_UNREADABLE, target.name());
      outdated.addSuppressed(e);
      throw outdated;
    }
  }

  private void adopt(StoredFile stored, RowReader reader) {
    long firstId = endId;
    long rows = stored.data().recordCount();
    Roaring64NavigableMap ids = new Roaring64NavigableMap();
    ids.addRange(firstId, firstId + rows);
    ids.runOptimize();
    IndexedFile file =
        new IndexedFile(
            stored.data(),
            ids,
            stored.deletes().stream()
                .sorted((a, b) -> Long.compare(b.recordCount(), a.recordCount()))
                .map(deletes -> read(deletes, stored))
                .toList());
    RoaringBitmap deleted = file.deletedPositions();
    // Another writer's delete files may overlap, which would spoil the counts.
    if (rows - deleted.getLongCardinality() != file.liveRows()) {
      return;
    }
    AtomicInteger positions = new AtomicInteger();
    reader.read(
        stored.withoutDeletes().task(target.table()),
        row -> {
          int position = positions.getAndIncrement();
          if (!deleted.contains(position)) {
            pool.add(format.pack(row).bytes(), firstId + position);
            if (unclaimedBefore == null || unclaimedBefore.contains(firstId + position)) {
              release(firstId + position);
            }
          }
        });
    checkState(positions.get() == rows, "%s has other rows than its manifest says", target.name());
    files.add(file);
    endId += rows;
  }

  private IndexedFile.Deletes read(DeleteFile deletes, StoredFile of) {
    RoaringBitmap positions = new RoaringBitmap();
    new BaseDeleteLoader(target.table().io()::newInputFile)
        .loadPositionDeletes(List.of(deletes), of.data().location())
        .forEach(position -> positions.add(Math.toIntExact(position)));
    return new IndexedFile.Deletes(deletes, positions);
  }

  long snapshot() {
    return snapshot;
  }

  List<IndexedFile> files() {
    return files;
  }

  /** The stored rows have the ids below this. */
  long endId() {
    return endId;
  }

  /** The id of an equal row that nothing has claimed, or {@link IndexedFiles#NO_ROW}. */
  long claim(RowData row) {
    long id = pool.take(format.pack(row).bytes());
    if (id != IndexedFiles.NO_ROW) {
      unclaimed.removeLong(id);
    }
    return id;
  }

  /** A row may be taken back and come again, as an outer join's are. */
  void release(long id) {
    pool.putBack(id);
    unclaimed.addLong(id);
  }

  Roaring64NavigableMap unclaimed() {
    return unclaimed;
  }
}
