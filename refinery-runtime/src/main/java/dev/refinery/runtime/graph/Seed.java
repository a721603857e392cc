package dev.refinery.runtime.graph;

import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.files.StoredFile;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.operator.FirstStart;
import java.util.List;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Puts a table's stored rows ahead of its changelog, for a reader that starts with empty state
 * while the table's writer goes on. Each subtask reads the files of that writer's own subtask, so
 * that no row's retraction can overtake it.
 */
final class Seed extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final TableName name;
  private final Table table;
  private final RowReader reader;
  private final List<FileScanTask> files;
  private final @Nullable RowKey key;

  private transient boolean due;

  private Seed(
      TargetTable target, TableSnapshot stored, List<String> columns, @Nullable RowKey key) {
    name = target.name();
    table = target.table();
    reader =
        new RowReader(
            table, new Schema(columns.stream().map(table.schema().asStruct()::field).toList()));
    files = stored.files();
    this.key = key;
  }

  /**
   * Seeds a changelog of these columns.
   *
   * @param key by which the table's writer gets its rows; null if none is ever taken back
   */
  static DataStream<RowData> attach(
      DataStream<RowData> changelog,
      TargetTable target,
      TableSnapshot stored,
      List<String> columns,
      @Nullable RowKey key,
      String uid) {
    return changelog
        .transform(
            "Seed from " + target.name(),
            changelog.getType(),
            new Seed(target, stored, columns, key))
        .uid(uid);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    due = FirstStart.of(context);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    seedOnce();
    output.collect(element);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    seedOnce();
  }

  private void seedOnce() {
    if (!due) {
      return;
    }
    due = false;
    try {
      for (int i = 0; i < files.size(); i++) {
        if (isOwn(i)) {
          reader.read(
              new FileChange(null, files.get(i)), row -> output.collect(new StreamRecord<>(row)));
        }
      }
    } catch (NotFoundException e) {
      PlanOutdated outdated = PlanOutdated.changedByAnother(name);
      outdated.addSuppressed(e);
      throw outdated;
    }
  }

  private boolean isOwn(int file) {
    TaskInfo task = getRuntimeContext().getTaskInfo();
    RowKey by = key;
    return (by == null || task.getNumberOfParallelSubtasks() == 1)
        ? file % task.getNumberOfParallelSubtasks() == task.getIndexOfThisSubtask()
        : new RowReader(table, table.schema())
            .startsWith(
                new StoredFile(files.get(file).file(), List.of()).task(table),
                row -> by.leadsTo(task, row));
  }
}
