package dev.refinery.job;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.TableWriter;
import dev.refinery.lake.write.Target;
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
import org.jspecify.annotations.Nullable;

/** Writes a keyed source's table and its tombstones. */
final class NewestPerKey extends TableWriter {
  private static final long serialVersionUID = 1L;

  private final SourcePlan plan;
  private final Target table;
  private final Target tombstoneTable;
  private final RowFormat format;

  private transient ValueState<KeyEntry> state;
  private transient IndexedFiles rows;
  private transient IndexedFiles notes;
  private transient Tombstones tombstones;
  private transient Comparator<RowData> order;

  private NewestPerKey(SourcePlan plan, Target table, Target tombstoneTable, boolean follow) {
    super(follow);
    this.plan = plan;
    this.table = table;
    this.tombstoneTable = tombstoneTable;
    format = new RowFormat(table.columns());
  }

  static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> versions,
      SourcePlan plan,
      Target table,
      Target tombstones,
      boolean follow) {
    return new NewestPerKey(plan, table, tombstones, follow)
        .attach(versions, new Packer(table.columns(), plan.key()), table);
  }

  @Override
  public void open() throws Exception {
    super.open();
    state = getPartitionedState(new ValueStateDescriptor<>("versions", new KeyEntry.Format(plan)));
    rows = open(table);
    notes = open(tombstoneTable);
    tombstones = new Tombstones(plan);
    order = plan.order();
  }

  @Override
  protected void apply(List<Change> changes, boolean certainlyNew) throws IOException {
    KeyEntry entry = certainlyNew ? null : state.value();
    KeyVersions versions = version(changes.get(0));
    for (int i = 1; i < changes.size(); i++) {
      versions = versions.merge(version(changes.get(i)), order);
    }
    if (entry != null) {
      versions = entry.versions().merge(versions, order);
    }
    state.update(new KeyEntry(versions, writeRow(entry, versions), writeNote(entry, versions)));
  }

  private KeyVersions version(Change change) {
    RowData row = format.unpack(change.row());
    KeyVersions.Position at = KeyVersions.Position.of(row, plan.dataColumns().getFieldCount());
    return KeyVersions.of(row, change.row(), change.kind(), at);
  }

  private long writeRow(@Nullable KeyEntry entry, KeyVersions versions) {
    KeyVersions.Best before = entry == null ? null : entry.versions().winner();
    KeyVersions.Best after = versions.winner();
    if (entry != null && before != null) {
      if (after != null && before.position().equals(after.position())) {
        return entry.row();
      }
      rows.delete(entry.row(), before.row());
    }
    emit(before == null ? null : before.row(), after == null ? null : after.row());
    return after == null ? KeyEntry.NONE : rows.append(after.row());
  }

  private long writeNote(@Nullable KeyEntry entry, KeyVersions versions) {
    Tombstones.Note after = Tombstones.noteOf(versions);
    if (entry != null && entry.note() != KeyEntry.NONE) {
      Tombstones.Note before = requireNonNull(Tombstones.noteOf(entry.versions()));
      if (before.equals(after)
          && order.compare(entry.versions().best().row(), versions.best().row()) == 0) {
        return entry.note();
      }
      notes.delete(entry.note(), tombstones.toRow(entry.versions(), before));
    }
    return after == null ? KeyEntry.NONE : notes.append(tombstones.toRow(versions, after));
  }
}
