package dev.refinery.runtime.write;

import dev.refinery.lake.write.Compactor;
import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.Reconciler;
import dev.refinery.lake.write.StoredFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.ChangeBuffer;
import dev.refinery.rows.Codec;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.KeyedStep;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.runtime.state.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A step that keeps a table, and an index into it, by key. Its output is the changelog. */
public abstract class TableWriter extends KeyedStep {
  private static final long serialVersionUID = 1L;
  private static final Codec<IndexedFiles.Saved> FILES =
      new JavaSerialized<>(IndexedFiles.Saved.class);

  /** The first part of its store that is left to a subclass. */
  protected static final int OWN_PARTS = 3;

  /** One of its tables. */
  private static final class Opened {
    final IndexedFiles files;
    final Compactor compactor;
    final Store store;
    IndexedFiles.Saved saved;

    Opened(TargetTable target, IndexedFiles files, Store store) {
      this.files = files;
      this.store = store;
      compactor = new Compactor(target, files);
      saved = files.save();
    }
  }

  private final boolean follow;
  private transient List<Opened> tables;
  private transient Store index;
  private transient ChangeBuffer buffer;
  private transient SeenKeys seen;
  private transient boolean quiet;

  /** Unless it is to {@code follow}, the job ends once it has caught up. */
  protected TableWriter(boolean follow) {
    this.follow = follow;
  }

  /** Puts this writer into a job, behind the exchange that brings it the changes of its keys. */
  protected final Flow attach(Flow changes, Routing routing, TargetTable table) {
    return changes
        .dataflow()
        .exchange(this, table.name() + "/write", table.columns(), changes.routed(routing));
  }

  @Override
  protected void open() throws Exception {
    tables = new ArrayList<>();
    index = context.store().part(1);
    buffer = newBuffer();
    seen = new SeenKeys(context.isNew());
  }

  /** Starts to write a table. */
  protected final IndexedFiles open(TargetTable target) throws IOException {
    Store store = context.store().part(2).part(tables.size());
    IndexedFiles.Saved saved =
        Objects.requireNonNullElse(store.get(FILES), IndexedFiles.Saved.NOTHING);
    StoredFiles stored = context.isOpening() ? target.stored() : null;
    RowKey key = keyIn(target.columns());
    IndexedFiles files =
        stored == null
            ? new IndexedFiles(target, saved)
            : new IndexedFiles(
                target,
                saved,
                new Reconciler(
                    target,
                    stored,
                    row -> key.leadsTo(context.task(), row),
                    saved.unclaimed(),
                    context.host().scratch()));
    tables.add(new Opened(target, files, store));
    return files;
  }

  /** The key by which rows of one of its tables come to a subtask. */
  protected abstract RowKey keyIn(RowType columns);

  /** Applies some changes of a key, whose {@code state} is empty if it is {@code certainlyNew}. */
  protected abstract void apply(
      Packed key, Store state, List<Change> changes, boolean certainlyNew);

  /** All the input before the barrier has been applied. */
  protected void settle(Barrier barrier) throws Exception {}

  @Override
  protected void accept(int input, ChangeBatch batch) throws Exception {
    buffer.add(batch);
    gathered();
  }

  /** For a writer that looks at each change of a batch first. */
  protected final void gather(Change change) throws Exception {
    buffer.add(change);
    gathered();
  }

  private void gathered() throws Exception {
    quiet = false;
    if (buffer.isFull()) {
      drain();
    }
  }

  /** In a first load, a small dimension then reaches its join ahead of most facts. */
  @Override
  protected final void tick() throws Exception {
    if (quiet && context.isOpening()) {
      drain();
    }
    quiet = true;
  }

  @Override
  protected final void drain() throws Exception {
    buffer.drain((key, changes) -> apply(key, index.at(key), changes, seen.addNew(key)));
  }

  /** Calls {@link #apply} with no changes for each key that has state. */
  protected final void applyToAllKeys() throws Exception {
    index.forEachKey(key -> apply(key, index.at(key), List.of(), false));
  }

  @Override
  protected final void barrier(Barrier barrier) throws Exception {
    drain();
    settle(barrier);
    for (Opened table : tables) {
      if (barrier.isWhole()) {
        table.files.endReconciling(barrier.checkpoint()).ifPresent(context::report);
      }
      WriterReport.Written changes = table.files.finish(barrier.checkpoint());
      if (!changes.added().isEmpty()) {
        context.report(changes);
        table.compactor.filesChanged();
      }
      if (barrier.isWhole()) {
        table.compactor.step(barrier.checkpoint(), stageOf(barrier), context::report);
      }
      IndexedFiles.Saved now = table.files.save();
      if (!now.equals(table.saved)) {
        table.saved = now;
        table.store.set(now, FILES);
      }
    }
  }

  private Compactor.Stage stageOf(Barrier barrier) {
    return barrier.progress() != Progress.CAUGHT_UP
        ? Compactor.Stage.CATCHING_UP
        : follow ? Compactor.Stage.FOLLOWING : Compactor.Stage.ENDING;
  }

  /**
   * Emits one key's change. A pair is marked as an update, which readers may find they can skip.
   */
  protected final void emit(@Nullable RowData before, @Nullable RowData after) {
    if (before != null) {
      before.setRowKind(after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE);
      context.emit(before);
    }
    if (after != null) {
      after.setRowKind(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER);
      context.emit(after);
    }
  }

  @Override
  protected final void close() throws Exception {
    if (tables != null) {
      IOUtils.closeAll(tables.stream().flatMap(t -> Stream.of(t.compactor, t.files)).toList());
    }
  }
}
