package dev.refinery.runtime.graph;

import com.google.common.primitives.Longs;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.files.StoredFile;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.Change;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Load;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.runtime.flow.RowStep;
import dev.refinery.runtime.state.Spool;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Puts a table's stored rows ahead of its changelog, for a reader that starts with empty state
 * while the table goes on. Each subtask reads the rows whose changes will come to it, and holds
 * changes back until it has, so that no row's retraction can overtake it.
 */
final class Seed extends RowStep {
  private static final long serialVersionUID = 1L;

  /** Says whether a subtask is the one to read a file. */
  interface Share extends Serializable {
    boolean has(TaskInfo task, int number, FileScanTask file);

    /** For rows of which none is ever taken back. */
    static Share any() {
      return (task, number, file) ->
          number % task.getNumberOfParallelSubtasks() == task.getIndexOfThisSubtask();
    }

    /** Those that the table's writer has on that subtask. */
    static Share byKey(Table table, RowKey key) {
      return (task, number, file) ->
          task.getNumberOfParallelSubtasks() == 1
              || new RowReader(table, table.schema())
                  .startsWith(
                      new StoredFile(file.file(), List.of()).task(table),
                      row -> key.leadsTo(task, row));
    }

    static Share allTo(int route) {
      return (task, number, file) ->
          route % task.getNumberOfParallelSubtasks() == task.getIndexOfThisSubtask();
    }
  }

  private final TableName name;
  private final RowReader reader;
  private final List<FileScanTask> files;
  private final Share share;
  private final RowFormat format;
  private transient Load load;
  private transient Spool heldBack;
  private transient long held;

  /** {@code table} has the columns as they are to be read. */
  Seed(Table table, TableSnapshot stored, RowType columns, Share share) {
    name = stored.name();
    reader =
        new RowReader(
            table,
            new Schema(
                columns.getFieldNames().stream().map(table.schema().asStruct()::field).toList()));
    files = stored.files();
    format = new RowFormat(columns);
    this.share = share;
  }

  @Override
  protected void open() {
    load =
        new Load(
            context,
            context.store().part(0),
            IntStream.range(0, files.size())
                .mapToObj(number -> new Load.Piece(files.get(number), () -> readIfOwn(number)))
                .toList());
    heldBack = new Spool(context.store().part(1));
    byte[] count = context.store().part(2).get();
    held = count == null ? 0 : Longs.fromByteArray(count);
  }

  private boolean readIfOwn(int number) {
    try {
      boolean own = share.has(context.task(), number, files.get(number));
      if (own) {
        reader.read(new FileChange(null, files.get(number)), context::emit);
      }
      return own;
    } catch (NotFoundException e) {
      PlanOutdated outdated = PlanOutdated.changedByAnother(name);
      outdated.addSuppressed(e);
      throw outdated;
    }
  }

  @Override
  protected void accept(RowData row) {
    if (load.isDone()) {
      context.emit(row);
    } else {
      heldBack.add(
          spool -> spool.at(held), new Change(Routing.NO_KEY, format.pack(row), row.getRowKind()));
      held++;
    }
  }

  @Override
  protected void load(Deadline until) throws Exception {
    if (!load.isDone()) {
      load.advance(until);
      if (load.isDone()) {
        heldBack.replay(
            change -> {
              RowData row = format.unpack(change.row());
              row.setRowKind(change.kind());
              context.emit(row);
            });
      }
    }
  }

  @Override
  protected Progress progress() {
    return load.isDone() ? Progress.CAUGHT_UP : Progress.LOADING;
  }

  @Override
  protected void barrier(Barrier barrier) {
    if (!load.isDone()) {
      context.store().part(2).set(Longs.toByteArray(held));
    }
  }
}
