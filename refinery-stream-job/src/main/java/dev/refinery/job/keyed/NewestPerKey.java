package dev.refinery.job.keyed;

import static dev.refinery.lake.write.IndexedFiles.NO_ROW;
import static java.util.Objects.requireNonNull;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.Change;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import dev.refinery.rows.RowShape;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.runtime.state.Store;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.FlinkSchemaUtil;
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

  private final int schema;
  private final List<Schema> earlier;

  private transient Map<Integer, Function<Packed, RowData>> upgrades;
  private transient Tombstones tombstones;
  private transient Comparator<RowData> order;

  private NewestPerKey(
      SourcePlan plan,
      TargetTable table,
      TargetTable tombstoneTable,
      Collection<Schema> earlier,
      boolean follow) {
    super(table, tombstoneTable, follow);
    this.plan = plan;
    this.earlier = List.copyOf(earlier);
    schema = table.table().schema().schemaId();
    format = new RowFormat(table.columns());
  }

  /** {@code earlier} are the schemas that the table has had, in which its state may hold rows. */
  public static Flow attach(
      Flow records,
      SourcePlan plan,
      TargetTable table,
      TargetTable tombstones,
      Collection<Schema> earlier,
      boolean follow) {
    return new NewestPerKey(plan, table, tombstones, earlier, follow)
        .attach(records.as(table.columns()), new Routing.ByKey(plan.key()));
  }

  @Override
  protected void open() throws Exception {
    super.open();
    upgrades = new HashMap<>();
    tombstones = new Tombstones(plan);
    order = plan.order();
  }

  @Override
  protected RowKey keyIn(RowType columns) {
    return plan.keyIn(columns);
  }

  @Override
  protected void apply(Packed key, Store state, List<Change> changes, boolean certainlyNew) {
    KeyEntry stored = certainlyNew ? null : state.get(KeyEntry.CODEC);
    Known entry = stored == null ? null : new Known(recordsOf(stored), stored.row(), stored.note());
    KeyRecords records = recordOf(changes.get(0));
    for (int i = 1; i < changes.size(); i++) {
      records = records.merge(recordOf(changes.get(i)), order);
    }
    if (entry != null) {
      records = entry.records().merge(records, order);
    }
    state.set(
        new KeyEntry(
            schema,
            records.best().packed(),
            records.best().deletes(),
            records.marks(),
            writeRow(entry, records),
            writeNote(entry, records)),
        KeyEntry.CODEC);
  }

  /** A {@link KeyEntry}, unpacked. */
  private record Known(KeyRecords records, long row, long note) {}

  private KeyRecords recordsOf(KeyEntry entry) {
    Packed packed =
        entry.schema() == schema
            ? entry.best()
            : format.pack(
                upgrades.computeIfAbsent(entry.schema(), this::upgradeFrom).apply(entry.best()));
    RowData row = format.unpack(packed);
    Position at = Position.of(row, plan.dataColumns().getFieldCount());
    return new KeyRecords(new KeyRecords.Best(row, packed, entry.deletes(), at), entry.marks());
  }

  private Function<Packed, RowData> upgradeFrom(int id) {
    RowType columns =
        earlier.stream()
            .filter(each -> each.schemaId() == id)
            .findAny()
            .map(FlinkSchemaUtil::convert)
            // Another engine has removed it as unused.
            .orElseThrow(() -> new PlanOutdated(PlanOutdated.Cause.CHECKPOINT_UNREADABLE));
    RowFormat then = new RowFormat(columns);
    Function<RowData, GenericRowData> widen = RowShape.converter(columns, plan.columns());
    return packed -> widen.apply(then.unpack(packed));
  }

  private KeyRecords recordOf(Change change) {
    RowData row = format.unpack(change.row());
    Position at = Position.of(row, plan.dataColumns().getFieldCount());
    return KeyRecords.of(row, change.row(), change.kind(), at);
  }

  private long writeRow(@Nullable Known entry, KeyRecords records) {
    long id = entry == null ? NO_ROW : entry.row();
    KeyRecords.Best before = entry == null ? null : entry.records().winner();
    KeyRecords.Best after = records.winner();
    if (before != null && after != null && before.position().equals(after.position())) {
      return id;
    }
    return replaceRow(id, before == null ? null : before.row(), after == null ? null : after.row());
  }

  private long writeNote(@Nullable Known entry, KeyRecords records) {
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
