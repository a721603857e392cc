package dev.refinery.job;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.rows.RowKey;
import dev.refinery.lake.write.RowLocation;
import dev.refinery.lake.write.TableWriter;
import dev.refinery.lake.write.Target;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * Writes a keyed source's table. Versions of a key merge in memory first, so its state is read and
 * written once per commit, however often it changes.
 */
final class NewestPerKey extends TableWriter<RowData> {
  private static final long serialVersionUID = 1L;

  private final SourcePlan plan;

  private transient ValueState<KeyEntry> state;
  private transient Comparator<RowData> order;
  private transient RowData.FieldGetter orderBy;
  private transient Map<RowData, KeyVersions> buffer;
  private transient long bufferedBytes;

  private NewestPerKey(SourcePlan plan, Target target) {
    super(target);
    this.plan = plan;
  }

  static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> rows, SourcePlan plan, Target target) {
    RowKey key = plan.key();
    return rows.keyBy(key, key.type())
        .transform(
            "Write " + target.name(),
            InternalTypeInfo.of(target.columns()),
            new NewestPerKey(plan, target))
        .uid(target.name() + "/write");
  }

  @Override
  public void open() throws Exception {
    super.open();
    state =
        getPartitionedState(
            new ValueStateDescriptor<>(
                "versions", new KeyEntry.Format(target.columns().getFieldCount())));
    order = plan.order();
    orderBy = plan.orderBy();
    buffer = new LinkedHashMap<>();
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws IOException {
    BinaryRowData row = serializer.toBinaryRow(element.getValue()).copy();
    int position = plan.dataColumns().getFieldCount();
    var at =
        new KeyVersions.Position(
            element.getTimestamp(), row.getInt(position), row.getLong(position + 1));
    KeyVersions version =
        row.getRowKind() == Refiner.TOMBSTONE
            ? KeyVersions.tombstone(at)
            : KeyVersions.of(new KeyVersions.Best(row, row.getRowKind() == Refiner.DELETE, at));
    int keys = buffer.size();
    buffer.merge((RowData) getCurrentKey(), version, (a, b) -> a.merge(b, order));
    if (buffer.size() > keys) {
      bufferedBytes += row.getSizeInBytes() + BUFFER_ENTRY_OVERHEAD_BYTES;
      if (bufferedBytes > BUFFER_BYTES_MAX) {
        settle();
      }
    }
  }

  @Override
  protected void settle() throws IOException {
    for (Map.Entry<RowData, KeyVersions> news : buffer.entrySet()) {
      setCurrentKey(news.getKey());
      apply(news.getValue());
    }
    buffer.clear();
    bufferedBytes = 0;
  }

  private void apply(KeyVersions news) throws IOException {
    KeyEntry entry = state.value();
    KeyVersions versions = entry == null ? news : entry.versions().merge(news, order);
    KeyVersions.Best before = entry == null ? null : entry.versions().winner(orderBy);
    KeyVersions.Best after = versions.winner(orderBy);
    RowLocation stored = entry == null ? null : entry.stored();
    if (before == null || after == null || !before.position().equals(after.position())) {
      if (before != null) {
        files.delete(requireNonNull(stored), before.row());
      }
      stored = after == null ? null : files.append(after.row());
      emit(before == null ? null : before.row(), after == null ? null : after.row());
    }
    state.update(new KeyEntry(versions, stored));
  }
}
