package dev.refinery.bench.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.trino.tpch.LineItem;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The newest record of every line item, packed so that twelve million fit in a gigabyte. */
final class LineStore {
  private static final int SLOT_BYTES = 80;
  private static final int SLOTS_PER_PAGE = 1 << 14;

  private final List<ByteBuffer> pages = new ArrayList<>();
  private final List<String> words = new ArrayList<>();
  private final BitSet deleted = new BitSet();
  private int size;

  int size() {
    return size;
  }

  /** Returns the new line's index. */
  int add(LineItem item, int seq) {
    if (size % SLOTS_PER_PAGE == 0) {
      pages.add(ByteBuffer.allocate(SLOTS_PER_PAGE * SLOT_BYTES));
    }
    byte[] comment = item.getComment().getBytes(US_ASCII);
    putChanging(size, seq, item.getPartKey(), item.getQuantity(), item.getExtendedPriceInCents())
        .putInt(Math.toIntExact(item.getOrderKey()))
        .put((byte) item.getLineNumber())
        .putInt(Math.toIntExact(item.getSupplierKey()))
        .put((byte) item.getDiscountPercent())
        .put((byte) item.getTaxPercent())
        .put(code(item.getReturnFlag()))
        .put(code(item.getStatus()))
        .putShort((short) item.getShipDate())
        .putShort((short) item.getCommitDate())
        .putShort((short) item.getReceiptDate())
        .put(code(item.getShipInstructions()))
        .put(code(item.getShipMode()))
        .put((byte) comment.length)
        .put(comment);
    return size++;
  }

  void update(int index, int seq, long partKey, long quantity, long priceInCents) {
    putChanging(index, seq, partKey, quantity, priceInCents);
  }

  void delete(int index, int seq) {
    slot(index).putInt(seq);
    deleted.set(index);
  }

  boolean isDeleted(int index) {
    return deleted.get(index);
  }

  Line get(int index) {
    ByteBuffer slot = slot(index);
    int seq = slot.getInt();
    int partKey = slot.getInt();
    BigDecimal quantity = BigDecimal.valueOf(slot.get() * 100L, 2);
    BigDecimal price = BigDecimal.valueOf(slot.getInt(), 2);
    return new Line(
        slot.getInt(),
        slot.get(),
        partKey,
        slot.getInt(),
        quantity,
        price,
        BigDecimal.valueOf(slot.get(), 2),
        BigDecimal.valueOf(slot.get(), 2),
        words.get(slot.get()),
        words.get(slot.get()),
        LocalDate.ofEpochDay(slot.getShort()),
        LocalDate.ofEpochDay(slot.getShort()),
        LocalDate.ofEpochDay(slot.getShort()),
        words.get(slot.get()),
        words.get(slot.get()),
        text(slot),
        seq);
  }

  private ByteBuffer putChanging(int index, int seq, long partKey, long quantity, long price) {
    return slot(index)
        .putInt(seq)
        .putInt(Math.toIntExact(partKey))
        .put((byte) quantity)
        .putInt(Math.toIntExact(price));
  }

  private ByteBuffer slot(int index) {
    return pages.get(index / SLOTS_PER_PAGE).slice(index % SLOTS_PER_PAGE * SLOT_BYTES, SLOT_BYTES);
  }

  private byte code(String word) {
    if (!words.contains(word)) {
      words.add(word);
    }
    return (byte) words.indexOf(word);
  }

  private static String text(ByteBuffer slot) {
    byte[] bytes = new byte[slot.get()];
    slot.get(bytes);
    return new String(bytes, US_ASCII);
  }
}
