package dev.refinery.runtime.operator;

import dev.refinery.lake.TableName;
import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.ChangeBuffer;
import dev.refinery.rows.Packed;
import dev.refinery.rows.sorted.Entry;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.KeyedStep;
import dev.refinery.runtime.state.Store;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.util.IOUtils;

/**
 * A step whose result for a key depends on all of that key's rows. It takes changes in as its
 * buffer fills, but emits results only at a whole barrier: so a large load restates no group again
 * and again.
 */
public abstract class GroupStep extends KeyedStep {
  private static final long serialVersionUID = 1L;
  private static final int UNSETTLED_IN_MEMORY_MAX = 20_000;

  private final TableName table;
  protected transient SqlRun sql;
  private transient Store groups;
  private transient ChangeBuffer buffer;
  private transient Set<Packed> unsettled;
  private transient Store unsettledOnDisk;
  private transient boolean hasSpilled;

  protected GroupStep(TableName table) {
    this.table = table;
  }

  @Override
  protected void open() throws Exception {
    sql = new SqlRun(table, context);
    groups = context.store().part(1);
    buffer = newBuffer();
    unsettled = new LinkedHashSet<>();
    unsettledOnDisk = context.store().part(2);
    hasSpilled = !context.isNew() && !unsettledOnDisk.isEmpty();
  }

  /**
   * Applies changes to a key's group, and if it {@code settles}, emits how its result has changed.
   */
  protected abstract void apply(Packed key, KeyedPages state, List<Change> changes, boolean settles)
      throws IOException;

  private void apply(Packed key, List<Change> changes, boolean settles) throws IOException {
    apply(key, new KeyedPages(groups.at(key)), changes, settles);
  }

  /** Has a group settle at the next whole barrier, whether or not it changes. */
  protected final void unsettle(Packed key) {
    unsettled.add(key);
  }

  @Override
  protected final void accept(int input, ChangeBatch batch) throws Exception {
    buffer.add(batch);
    if (buffer.isFull()) {
      drain();
    }
  }

  @Override
  protected final void drain() throws Exception {
    buffer.drain(
        (key, changes) -> {
          apply(key, changes, false);
          unsettle(key);
        });
    if (unsettled.size() > UNSETTLED_IN_MEMORY_MAX) {
      spill();
    }
  }

  private void spill() {
    unsettled.forEach(key -> unsettledOnDisk.at(key).set(Entry.NOTHING));
    hasSpilled |= !unsettled.isEmpty();
    unsettled = new LinkedHashSet<>();
  }

  @Override
  protected final void barrier(Barrier barrier) throws Exception {
    if (barrier.isWhole()) {
      settle();
    } else {
      drain();
      spill();
    }
    sql.failing.report(barrier);
  }

  private void settle() throws Exception {
    buffer.drain(
        (key, changes) -> {
          apply(key, changes, true);
          unsettled.remove(key);
        });
    for (Packed key : unsettled) {
      apply(key, List.of(), true);
    }
    unsettled = new LinkedHashSet<>();
    if (hasSpilled) {
      unsettledOnDisk.forEachKey(key -> apply(key, List.of(), true));
      unsettledOnDisk.clear();
      hasSpilled = false;
    }
  }

  @Override
  protected final void close() throws Exception {
    IOUtils.closeAll(sql);
  }
}
