package dev.refinery.sql.aggregate;

import com.google.common.primitives.Bytes;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.sorted.Entry;
import dev.refinery.rows.sorted.PageStore;
import dev.refinery.rows.sorted.SortedEntries;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Evaluator;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** An accumulator that keeps its rows' values in order. */
abstract class SortedValues implements Accumulator {
  /** How rows become entries: the key of their order, then their packed values. */
  static final class Layout {
    private final Function<RowData, byte[]> order;
    private final Function<RowData, GenericRowData> values;
    private final RowFormat format;

    Layout(List<SortField> order, List<Expr> values, List<Column> input, Evaluator evaluator) {
      this.order = evaluator.sortKeys(order, input);
      this.values = evaluator.rows(values, input);
      format = new RowFormat(Types.row(values));
    }
  }

  final SortedEntries entries;
  private final Layout layout;

  SortedValues(Layout layout, @Nullable PageStore pages) {
    this.layout = layout;
    entries = new SortedEntries(pages);
  }

  @Override
  public void add(RowData row, long copies) {
    byte[] packed = layout.format.identity(layout.format.pack(layout.values.apply(row))).bytes();
    entries.add(
        new Entry(Bytes.concat(layout.order.apply(row), packed), copies, packed, Entry.NOTHING));
  }

  final boolean hasValue(RowData row) {
    return !layout.values.apply(row).isNullAt(0);
  }

  final GenericRowData valuesOf(Entry entry) {
    return layout.format.unpack(new Packed(entry.value()));
  }

  final @Nullable Object valueAt(long position) {
    return valuesOf(entries.at(position)).getField(0);
  }

  /** Hands over each row's values, in order. */
  final void forEach(Consumer<GenericRowData> action) {
    for (long position = 0, size = entries.size(); position < size; ) {
      Entry entry = entries.at(position);
      GenericRowData values = valuesOf(entry);
      for (long copy = 0; copy < entry.copies(); copy++, position++) {
        action.accept(values);
      }
    }
  }

  @Override
  public final void write(DataOutputSerializer out) throws IOException {
    entries.write(out);
  }

  @Override
  public final void read(DataInputDeserializer in) throws IOException {
    entries.read(in);
  }
}
