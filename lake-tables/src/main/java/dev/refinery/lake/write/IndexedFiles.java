package dev.refinery.lake.write;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Retracted;
import dev.refinery.lake.files.FileOutputs;
import dev.refinery.lake.files.TableFiles;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The files of one subtask of a table with an index. A row keeps its id for life and each file
 * knows its ids, so compaction never touches the index. Only that subtask has keys in these files,
 * which is why a change of parallelism makes a job start over.
 */
public final class IndexedFiles implements AutoCloseable {
  /** In place of an id, where the table has no such row. */
  public static final long NO_ROW = -1;

  /** What a checkpoint keeps. {@code unclaimed} are the stored rows' ids, while it reconciles. */
  public record Saved(
      long nextId, List<IndexedFile> files, @Nullable Roaring64NavigableMap unclaimed)
      implements Serializable {
    public static final Saved NOTHING = new Saved(0, List.of(), null);
  }

  private final TargetTable target;
  private final FileOutputs outputs;
  private final NumberedRows rows;
  private final @Nullable TableFiles retracted;

  /** By their first id. Within a partition, the ranges of their ids do not overlap. */
  private final NavigableMap<Long, IndexedFile> owned = new TreeMap<>();

  private Roaring64NavigableMap deleted = new Roaring64NavigableMap();
  private long firstNewId;
  private long nextId;
  private @Nullable Reconciler reconciler;

  /** Starts with no files. */
  public IndexedFiles(TargetTable target) {
    this(target, Saved.NOTHING);
  }

  public IndexedFiles(TargetTable target, Saved saved) {
    this.target = target;
    outputs = new FileOutputs(target.table(), target.columns());
    rows = new NumberedRows(target);
    retracted =
        target.followed()
            ? new TableFiles(
                target.table(), target.columns(), PartitionSpec.unpartitioned(), Retracted.FOLDER)
            : null;
    saved.files().forEach(this::own);
    firstNewId = saved.nextId();
    nextId = saved.nextId();
  }

  /** Starts with stored files, until {@link #endReconciling}. */
  public IndexedFiles(TargetTable target, Saved saved, Reconciler reconciler) {
    this(target, new Saved(Math.max(saved.nextId(), reconciler.endId()), saved.files(), null));
    this.reconciler = reconciler;
  }

  /** Returns the row's id. */
  public long append(RowData row) {
    long stored = reconciler == null ? NO_ROW : reconciler.claim(row);
    if (stored != NO_ROW) {
      return stored;
    }
    rows.append(row, nextId);
    return nextId++;
  }

  public void delete(long id, RowData row) {
    if (reconciler != null && id < reconciler.endId()) {
      reconciler.release(id);
      return;
    }
    deleted.addLong(id);
    if (retracted != null && id < firstNewId) {
      retracted.append(row);
    }
  }

  /** At the first barrier where the table is whole: the stored rows that nothing has claimed go. */
  public Optional<WriterReport.Kept> endReconciling(long checkpoint) {
    if (reconciler == null) {
      return Optional.empty();
    }
    List<String> locations = new ArrayList<>();
    long live = 0;
    for (IndexedFile file : reconciler.files()) {
      Roaring64NavigableMap unclaimed =
          Roaring64NavigableMap.and(file.ids(), reconciler.unclaimed());
      if (unclaimed.getLongCardinality() < file.liveRows()) {
        own(file);
        deleted.or(unclaimed);
        locations.add(file.data().location());
        file.deletes().forEach(deletes -> locations.add(deletes.file().location()));
        live += file.liveRows();
      }
    }
    long snapshot = reconciler.snapshot();
    reconciler = null;
    return locations.isEmpty()
        ? Optional.empty()
        : Optional.of(new WriterReport.Kept(target.name(), checkpoint, snapshot, locations, live));
  }

  /** Closes this commit's data files, and writes a delete file for each file that loses rows. */
  public WriterReport.Written finish(long checkpoint) {
    FileEdit edit = new FileEdit();
    for (IndexedFile fresh : rows.finish()) {
      if (Roaring64NavigableMap.andCardinality(fresh.ids(), deleted) < fresh.liveRows()) {
        edit.add(fresh.data());
        own(fresh);
      } else {
        // An outer join pads rows and takes them back; no reader needs to see either.
        deleted.andNot(fresh.ids());
        target.table().io().deleteFile(fresh.data().location());
      }
    }
    writeDeletes(deleted, edit);
    deleted = new Roaring64NavigableMap();
    firstNewId = nextId;
    return new WriterReport.Written(
        target.name(),
        checkpoint,
        edit.added(),
        edit.removed(),
        retracted == null ? null : retracted.finish());
  }

  /** In the order of their ids. */
  List<IndexedFile> files() {
    return List.copyOf(owned.values());
  }

  /** Swaps files for their copies, and deletes there what they have lost since they were read. */
  FileEdit replace(List<IndexedFile> read, List<IndexedFile> copies) {
    FileEdit edit = new FileEdit();
    Roaring64NavigableMap lost = new Roaring64NavigableMap();
    for (IndexedFile then : read) {
      IndexedFile now = requireNonNull(owned.remove(then.ids().first()));
      RoaringBitmap.andNot(now.deletedPositions(), then.deletedPositions()).stream()
          .forEach(position -> lost.addLong(now.ids().select(position)));
      edit.remove(now.data());
      now.deletes().forEach(deletes -> edit.remove(deletes.file()));
    }
    for (IndexedFile copy : copies) {
      edit.add(copy.data());
      own(copy);
    }
    writeDeletes(lost, edit);
    return edit;
  }

  private void writeDeletes(Roaring64NavigableMap ids, FileEdit edit) {
    if (ids.isEmpty()) {
      return;
    }
    long missing = ids.getLongCardinality();
    for (Map.Entry<Long, IndexedFile> file : owned.entrySet()) {
      RoaringBitmap positions = file.getValue().positionsOf(ids);
      if (!positions.isEmpty()) {
        missing -= positions.getCardinality();
        file.setValue(file.getValue().delete(positions, outputs, edit));
      }
    }
    checkState(missing == 0, "The index of %s has rows that no file has", target.name());
  }

  private void own(IndexedFile file) {
    owned.put(file.ids().first(), file.withoutStats());
  }

  public Saved save() {
    return new Saved(
        nextId,
        files(),
        reconciler == null
            ? null
            : Roaring64NavigableMap.or(reconciler.unclaimed(), new Roaring64NavigableMap()));
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(rows, retracted);
  }
}
