package dev.refinery.runtime.write;

import dev.refinery.lake.write.AppendedFiles;
import dev.refinery.lake.write.TargetTable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.IOUtils;

/** Writes a table whose rows never change, and passes them on. */
public final class AppendWriter extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final TargetTable target;
  private transient AppendedFiles files;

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
  public void open() throws Exception {
    super.open();
    files = new AppendedFiles(target);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    files.append(element.getValue());
    output.collect(element);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    files.report(checkpoint, output);
  }

  @Override
  public void close() throws Exception {
    super.close();
    IOUtils.closeAll(files);
  }
}
