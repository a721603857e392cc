package dev.refinery.runtime.integrity;

import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.ChangeBuffer;
import dev.refinery.rows.Codec;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import dev.refinery.rows.Varints;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.KeyedStep;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.runtime.state.Store;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;

/**
 * Counts the {@link Mentions} of each key, and emits the changes to the table of orphans. It keeps
 * no rows. A count can be negative between barriers, as a released row's changes take two ways
 * here.
 */
final class OrphanCounter extends KeyedStep {
  private static final long serialVersionUID = 1L;

  /** Stands for the parent among the children's names. */
  private static final String PARENT = "";

  private static final Codec<Counts> COUNTS = new Format();

  private final RowFormat format = new RowFormat(Mentions.COLUMNS);
  private transient ChangeBuffer buffer;

  private record Counts(Map<String, Long> byChild) {
    long orphans(String child) {
      return byChild.getOrDefault(PARENT, 0L) > 0
          ? 0
          : Math.max(0, byChild.getOrDefault(child, 0L));
    }
  }

  static Flow attach(Flow mentions) {
    return mentions
        .dataflow()
        .exchange(
            new OrphanCounter(),
            "count",
            Integrity.ORPHAN_COLUMNS,
            mentions.routed(new Routing.ByKey(RowKey.at(Mentions.COLUMNS, List.of(1, 2)))));
  }

  @Override
  protected void open() {
    buffer = newBuffer();
  }

  @Override
  protected void accept(int input, ChangeBatch batch) throws Exception {
    buffer.add(batch);
    if (buffer.isFull()) {
      drain();
    }
  }

  @Override
  protected void drain() throws Exception {
    buffer.drain(this::apply);
  }

  @Override
  protected void barrier(Barrier barrier) throws Exception {
    drain();
  }

  private void apply(Packed key, List<Change> changes) {
    Store state = context.store().at(key);
    Counts before = Objects.requireNonNullElse(state.get(COUNTS), new Counts(Map.of()));
    Counts after = new Counts(new HashMap<>(before.byChild));
    for (NetChange change : NetChange.of(changes, format)) {
      Object child = format.unpack(change.row()).getField(0);
      after.byChild.merge(Objects.toString(child, PARENT), change.count(), Long::sum);
    }
    RowData mention = format.unpack(changes.get(0).row());
    for (String child : after.byChild.keySet()) {
      if (before.orphans(child) != after.orphans(child)) {
        emit(RowKind.DELETE, child, mention, before.orphans(child));
        emit(RowKind.INSERT, child, mention, after.orphans(child));
      }
    }
    after.byChild.values().removeIf(count -> count == 0);
    state.set(after.byChild.isEmpty() ? null : after, COUNTS);
  }

  private void emit(RowKind kind, String child, RowData mention, long rows) {
    if (rows > 0) {
      context.emit(
          GenericRowData.ofKind(
              kind,
              StringData.fromString(child),
              mention.getString(1),
              mention.getString(2),
              rows));
    }
  }

  private static final class Format implements Codec<Counts> {
    private static final long serialVersionUID = 1L;

    @Override
    public void write(Counts counts, DataOutputView out) throws IOException {
      Varints.write(counts.byChild.size(), out);
      for (Map.Entry<String, Long> count : counts.byChild.entrySet()) {
        out.writeUTF(count.getKey());
        Varints.write(count.getValue(), out);
      }
    }

    @Override
    public Counts read(DataInputView in) throws IOException {
      Map<String, Long> byChild = new HashMap<>();
      for (long size = Varints.read(in); size > 0; size--) {
        byChild.put(in.readUTF(), Varints.read(in));
      }
      return new Counts(byChild);
    }
  }
}
