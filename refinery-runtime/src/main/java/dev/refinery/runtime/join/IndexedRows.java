package dev.refinery.runtime.join;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.rows.sorted.Entry;
import dev.refinery.rows.sorted.SortedEntries;
import dev.refinery.runtime.operator.KeyedPages;
import dev.refinery.runtime.state.Store;
import dev.refinery.sql.algebra.Band;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Eval;
import dev.refinery.sql.scalar.Evaluator;
import dev.refinery.sql.scalar.Scalars;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * One input's rows for the current key of a {@link ConditionalJoin}. With a {@link Band}, each is
 * an interval, or a point as one of no length, and only those that overlap another's are read.
 */
final class IndexedRows {
  private static final byte[] NO_END = {(byte) 0xff};

  /** An interval of sort keys. All are the same without a band. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Span(byte[] low, byte[] high) {}

  /** A row as it is kept. */
  record Kept(Entry entry) {
    long copies() {
      return entry.copies();
    }

    long partners() {
      return Longs.fromByteArray(entry.value());
    }

    Packed row() {
      int start = ByteBuffer.wrap(entry.value()).getInt(Long.BYTES);
      return new Packed(Arrays.copyOfRange(entry.key(), start, entry.key().length));
    }
  }

  private @Nullable KeyedPages state;
  private final Function<RowData, Span> spans;
  private SortedEntries rows = new SortedEntries(null);
  private boolean changed;

  IndexedRows(@Nullable Band band, boolean left, List<Column> columns, Evaluator evaluator) {
    if (band == null) {
      spans = row -> new Span(Entry.NOTHING, Entry.NOTHING);
    } else if (band.pointIsLeft() == left) {
      spans = keys(band.point(), columns, evaluator).andThen(key -> new Span(key, key));
    } else {
      Function<RowData, byte[]> low = keys(band.low(), columns, evaluator);
      Function<RowData, byte[]> high = keys(band.high(), columns, evaluator);
      Eval end = evaluator.compile(band.high(), columns);
      spans = row -> new Span(low.apply(row), end.of(row) == null ? NO_END : high.apply(row));
    }
  }

  /**
   * Decimals of different scales go as doubles, which keep their order but for ties. Null comes
   * first.
   */
  private static Function<RowData, byte[]> keys(
      Expr value, List<Column> columns, Evaluator evaluator) {
    return evaluator.sortKeys(
        List.of(
            SortField.ascending(
                value.type() instanceof DecimalType ? Scalars.cast(value, Types.DOUBLE) : value)),
        columns);
  }

  Span spanOf(RowData row) {
    return spans.apply(row);
  }

  void load(Store ofKey) throws IOException {
    state = new KeyedPages(ofKey);
    rows = new SortedEntries(state);
    state.read(rows::read);
    changed = false;
  }

  void save() {
    if (changed && rows.isEmpty()) {
      requireNonNull(state).clear();
    } else if (changed) {
      requireNonNull(state).write(rows::write);
    }
  }

  /** Hands over the rows whose spans overlap this one. */
  void forEachNear(Span span, Consumer<Kept> action) {
    long end = rows.positionAfter(span.high);
    for (long position = rows.nextReaching(0, span.low); position < end; ) {
      Entry entry = rows.at(position);
      action.accept(new Kept(entry));
      position = rows.nextReaching(position + entry.copies(), span.low);
    }
  }

  void add(Span span, NetChange change, long partners) {
    rows.add(
        new Entry(
            Bytes.concat(span.low, change.identity().bytes()),
            change.count(),
            value(partners, span.low.length),
            span.high));
    changed = true;
  }

  void setPartners(Kept kept, long partners) {
    rows.put(
        kept.entry.withValue(
            value(partners, ByteBuffer.wrap(kept.entry.value()).getInt(Long.BYTES))));
    changed = true;
  }

  private static byte[] value(long partners, int rowStart) {
    return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
        .putLong(partners)
        .putInt(rowStart)
        .array();
  }
}
