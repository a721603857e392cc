package dev.refinery.job.keyed;

import static dev.refinery.lake.write.IndexedFiles.NO_ROW;
import static java.util.Objects.requireNonNull;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.Change;
import dev.refinery.rows.Packer;
import dev.refinery.rows.RowFormat;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Writes a keyed source's table and its tombstones. */
public final class NewestPerKey extends CompanionWriter {
  private static final long serialVersionUID = 1L;

  /** The kind of a record that meets {@code delete_when}. It has all its columns. */
  public static final RowKind DELETE = RowKind.DELETE;

  /** The kind of a record without a value. It has only its key. */
  public static final RowKind TOMBSTONE = RowKind.UPDATE_BEFORE;

  private final SourcePlan plan;
  private final RowFormat format;

  private transient ValueState<KeyEntry> state;
  private transient Tombstones tombstones;
  private transient Comparator<RowData> order;

  private NewestPerKey(
      SourcePlan plan, TargetTable table, TargetTable tombstoneTable, boolean follow) {
    super(plan, table, tombstoneTable, follow);
    this.plan = plan;
    format = new RowFormat(table.columns());
  }

  public static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> records,
      SourcePlan plan,
      TargetTable table,
      TargetTable tombstones,
      boolean follow) {
    return new NewestPerKey(plan, table, tombstones, follow)
        .attach(records, new Packer(table.columns(), plan.key()));
  }

  @Override
  public void open() throws Exception {
    super.open();
    state = getPartitionedState(new ValueStateDescriptor<>("versions", new KeyEntry.Format(plan)));
    tombstones = new Tombstones(plan);
    order = plan.order();
  }

  @Override
  protected void apply(List<Change> changes, boolean certainlyNew) throws IOException {
    KeyEntry entry = certainlyNew ? null : state.value();
    KeyRecords records = recordOf(changes.get(0));
    for (int i = 1; i < changes.size(); i++) {
      records = records.merge(recordOf(changes.get(i)), order);
    }
    if (entry != null) {
      records = entry.records().merge(records, order);
    }
    state.update(new KeyEntry(records, writeRow(entry, records), writeNote(entry, records)));
  }

  private KeyRecords recordOf(Change change) {
    RowData row = format.unpack(change.row());
    Position at = Position.of(row, plan.dataColumns().getFieldCount());
    return KeyRecords.of(row, change.row(), change.kind(), at);
  }

  private long writeRow(@Nullable KeyEntry entry, KeyRecords records) {
    long id = entry == null ? NO_ROW : entry.row();
    KeyRecords.Best before = entry == null ? null : entry.records().winner();
    KeyRecords.Best after = records.winner();
    if (before != null && after != null && before.position().equals(after.position())) {
      return id;
    }
    return replaceRow(id, before == null ? null : before.row(), after == null ? null : after.row());
  }

  private long writeNote(@Nullable KeyEntry entry, KeyRecords records) {
    Tombstones.Note after = Tombstones.noteOf(records);
    if (entry != null && entry.note() != NO_ROW) {
      Tombstones.Note before = requireNonNull(Tombstones.noteOf(entry.records()));
      if (before.equals(after)
          && order.compare(entry.records().best().row(), records.best().row()) == 0) {
        return entry.note();
      }
      removeNote(entry.note(), tombstones.toRow(entry.records(), before));
    }
    return after == null ? NO_ROW : addNote(tombstones.toRow(records, after));
  }
}
