package dev.refinery.lake.write;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** Writes a table whose rows never change. */
public final class AppendWriter extends TableWriter<RowData> {
  private static final long serialVersionUID = 1L;

  private AppendWriter(Target target) {
    super(target);
  }

  public static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> rows, Target target) {
    return rows.transform(
            "Write " + target.name(),
            InternalTypeInfo.of(target.columns()),
            new AppendWriter(target))
        .uid(target.name() + "/write");
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    files.append(element.getValue());
    output.collect(element);
  }
}
