package dev.refinery.runtime.window;

import com.google.common.primitives.Bytes;
import dev.refinery.rows.Packed;
import dev.refinery.rows.SortKey;
import dev.refinery.rows.Varints;
import dev.refinery.rows.sorted.Entry;
import dev.refinery.runtime.operator.Outcome;
import dev.refinery.sql.algebra.Types;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * One copy of a row in its partition.
 *
 * @param key of its peers, then of its ties, then the packed row, then the copy's number
 * @param carried the accumulators of the frames that begin at the partition's first row
 */
@SuppressWarnings("ArrayRecordComponent") // Slots are told apart by comparing their keys.
record Slot(byte[] key, int peersEnd, int rowStart, Outcome outcome, byte[] carried) {
  /** Without a copy's number. */
  static Slot of(byte[] peers, byte[] ties, Packed row) {
    return new Slot(
        Bytes.concat(peers, ties, row.bytes()),
        peers.length,
        peers.length + ties.length,
        Outcome.NONE,
        Entry.NOTHING);
  }

  Slot copy(long number) {
    return new Slot(
        Bytes.concat(key, new SortKey(List.of(SortKey.Field.ascending(Types.BIGINT))).of(number)),
        peersEnd,
        rowStart,
        outcome,
        carried);
  }

  Slot with(Outcome other, byte[] otherCarried) {
    return new Slot(key, peersEnd, rowStart, other, otherCarried);
  }

  byte[] peers() {
    return Arrays.copyOf(key, peersEnd);
  }

  /** The copy's number comes after the row's last field, and is not read. */
  Packed row() {
    return new Packed(Arrays.copyOfRange(key, rowStart, key.length));
  }

  Entry toEntry() {
    DataOutputSerializer out = new DataOutputSerializer(Long.SIZE);
    try {
      Varints.write(peersEnd, out);
      Varints.write(rowStart, out);
      outcome.write(out);
      out.write(carried);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Entry(key, 1, out.getCopyOfBuffer(), Entry.NOTHING);
  }

  static Slot of(Entry entry) {
    DataInputDeserializer in = new DataInputDeserializer(entry.value());
    try {
      return new Slot(
          entry.key(),
          (int) Varints.read(in),
          (int) Varints.read(in),
          Outcome.read(in),
          Arrays.copyOfRange(entry.value(), in.getPosition(), entry.value().length));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
