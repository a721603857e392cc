package dev.refinery.lake.write;

import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.files.StoredFile;
import dev.refinery.lake.read.RowReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.exceptions.NotFoundException;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.LongIterator;

/** Copies the live rows of some files into new ones. It shares nothing with the table's writer. */
final class Compaction {
  private final TargetTable target;
  private final List<List<IndexedFile>> groups;
  private final List<IndexedFile> copies = new ArrayList<>();
  private volatile boolean abandoned;

  /** Each group becomes files of its own, which keeps the ranges of their ids apart. */
  Compaction(TargetTable target, List<List<IndexedFile>> groups) {
    this.target = target;
    this.groups = groups;
  }

  List<IndexedFile> read() {
    return groups.stream().flatMap(List::stream).toList();
  }

  long rowsToRead() {
    return read().stream()
        .filter(file -> file.liveRows() > 0)
        .mapToLong(file -> file.data().recordCount())
        .sum();
  }

  /** Returns the new files. */
  List<IndexedFile> run() {
    RowReader reader = new RowReader(target.table(), target.table().schema());
    try (NumberedRows rows = new NumberedRows(target)) {
      for (List<IndexedFile> group : groups) {
        group.stream().filter(file -> file.liveRows() > 0).forEach(f -> copy(f, reader, rows));
        copies.addAll(rows.finish());
      }
      return copies;
    } catch (NotFoundException e) {
      PlanOutdated outdated = PlanOutdated.changedByAnother(target.name());
      outdated.addSuppressed(e);
      throw outdated;
    }
  }

  private void copy(IndexedFile file, RowReader reader, NumberedRows rows) {
    RoaringBitmap deleted = file.deletedPositions();
    LongIterator ids = file.ids().getLongIterator();
    AtomicInteger position = new AtomicInteger();
    reader.read(
        new StoredFile(file.data(), List.of()).task(target.table()),
        row -> {
          if (abandoned) {
            throw new CancellationException();
          }
          long id = ids.next();
          if (!deleted.contains(position.getAndIncrement())) {
            rows.append(row, id);
          }
        });
  }

  /** Makes a run stop at its next row. */
  void abandon() {
    abandoned = true;
  }

  /** Deletes the copies, once the run has ended. */
  void discard() {
    copies.forEach(copy -> target.table().io().deleteFile(copy.data().location()));
  }
}
