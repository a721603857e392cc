package dev.refinery.runtime.write;

import dev.refinery.lake.write.AppendedFiles;
import dev.refinery.lake.write.StoredFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.operator.FirstStart;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Writes a table whose rows never change, and passes them on. */
public final class AppendWriter extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  /** The kind of a row that has been read back from the table, which may have kept it. */
  public static final RowKind STORED = RowKind.UPDATE_AFTER;

  private final TargetTable target;
  private transient AppendedFiles files;

  /** Until the first barrier. */
  private transient @Nullable StoredFiles kept;

  private AppendWriter(TargetTable target) {
    this.target = target;
  }

  public static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> rows, TargetTable target) {
    return rows.transform(
            "Write " + target.name(),
            InternalTypeInfo.of(target.columns()),
            new AppendWriter(target))
        .uid(target.name() + "/write");
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    kept = FirstStart.of(context) ? target.stored() : null;
  }

  @Override
  public void open() throws Exception {
    super.open();
    files = new AppendedFiles(target);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    RowData row = element.getValue();
    boolean stored = row.getRowKind() == STORED;
    if (stored) {
      row.setRowKind(RowKind.INSERT);
    }
    if (!stored || kept == null) {
      files.append(row);
    }
    output.collect(element);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (kept != null && getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
      kept.keptWhole(target.name(), checkpoint).send(output);
    }
    kept = null;
    files.report(checkpoint, output);
  }

  @Override
  public void close() throws Exception {
    super.close();
    IOUtils.closeAll(files);
  }
}
