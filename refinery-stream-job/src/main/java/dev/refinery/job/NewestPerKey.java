package dev.refinery.job;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.refinery.lake.rows.RowKey;
import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.RowLocation;
import dev.refinery.lake.write.TableWriter;
import dev.refinery.lake.write.Target;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a keyed source's table and its tombstones. Versions of a key merge in memory first, so its
 * state is read and written once per commit, however often it changes.
 */
final class NewestPerKey extends TableWriter {
  private static final long serialVersionUID = 1L;

  private final SourcePlan plan;
  private final Target table;
  private final Target tombstoneTable;

  private transient ValueState<KeyEntry> state;
  private transient IndexedFiles rows;
  private transient IndexedFiles notes;
  private transient Tombstones tombstones;
  private transient RowDataSerializer serializer;
  private transient Comparator<RowData> order;
  private transient Map<RowData, KeyVersions> buffer;
  private transient long bufferedBytes;

  private NewestPerKey(SourcePlan plan, Target table, Target tombstoneTable) {
    this.plan = plan;
    this.table = table;
    this.tombstoneTable = tombstoneTable;
  }

  static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> versions, SourcePlan plan, Target table, Target tombstones) {
    RowKey key = plan.key();
    return versions
        .keyBy(key, key.type())
        .transform(
            "Write " + table.name(),
            InternalTypeInfo.of(table.columns()),
            new NewestPerKey(plan, table, tombstones))
        .uid(table.name() + "/write");
  }

  @Override
  public void open() throws Exception {
    super.open();
    state =
        getPartitionedState(
            new ValueStateDescriptor<>(
                "versions", new KeyEntry.Format(table.columns().getFieldCount())));
    rows =
        open(
            table,
            relocation(
                table,
                KeyEntry::row,
                (entry, to) -> new KeyEntry(entry.versions(), to, entry.note())));
    notes =
        open(
            tombstoneTable,
            relocation(
                tombstoneTable,
                KeyEntry::note,
                (entry, to) -> new KeyEntry(entry.versions(), entry.row(), to)));
    tombstones = new Tombstones(plan);
    serializer = new RowDataSerializer(table.columns());
    order = plan.order();
    buffer = new LinkedHashMap<>();
  }

  private IndexedFiles.Relocation relocation(
      Target target,
      Function<KeyEntry, @Nullable RowLocation> location,
      BiFunction<KeyEntry, RowLocation, KeyEntry> move) {
    RowKey key = plan.keyIn(target.columns());
    return (row, from, to) -> {
      setCurrentKey(key.getKey(row));
      KeyEntry entry = state.value();
      checkState(
          from.equals(location.apply(entry)),
          "The index of %s does not have a row of its file",
          target.name());
      state.update(move.apply(entry, to));
    };
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws IOException {
    BinaryRowData row = serializer.toBinaryRow(element.getValue()).copy();
    KeyVersions version =
        KeyVersions.of(row, KeyVersions.Position.of(row, plan.dataColumns().getFieldCount()));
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
      KeyEntry entry = state.value();
      KeyVersions versions =
          entry == null ? news.getValue() : entry.versions().merge(news.getValue(), order);
      state.update(new KeyEntry(versions, writeRow(entry, versions), writeNote(entry, versions)));
    }
    buffer.clear();
    bufferedBytes = 0;
  }

  private @Nullable RowLocation writeRow(@Nullable KeyEntry entry, KeyVersions versions) {
    KeyVersions.Best before = entry == null ? null : entry.versions().winner();
    KeyVersions.Best after = versions.winner();
    if (entry != null && before != null) {
      if (after != null && before.position().equals(after.position())) {
        return entry.row();
      }
      rows.delete(requireNonNull(entry.row()), before.row());
    }
    emit(before == null ? null : before.row(), after == null ? null : after.row());
    return after == null ? null : rows.append(after.row());
  }

  private @Nullable RowLocation writeNote(@Nullable KeyEntry entry, KeyVersions versions) {
    Tombstones.Note after = Tombstones.noteOf(versions);
    if (entry != null && entry.note() != null) {
      Tombstones.Note before = requireNonNull(Tombstones.noteOf(entry.versions()));
      if (before.equals(after)
          && order.compare(entry.versions().best().row(), versions.best().row()) == 0) {
        return entry.note();
      }
      notes.delete(entry.note(), tombstones.toRow(entry.versions(), before));
    }
    return after == null ? null : notes.append(tombstones.toRow(versions, after));
  }
}
