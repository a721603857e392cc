package dev.refinery.lake.parquet;

import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;

/** A column of text or bytes. */
final class BytesColumn extends LeafColumn {
  private static final int DICTIONARY_BYTES_MAX = 128 << 10;

  private final boolean text;
  private final ByteStrings page = new ByteStrings();
  private final ByteStrings entryValues = new ByteStrings();

  BytesColumn(int position, LogicalType column, PrimitiveType type, PageWriter pages) {
    super(position, type, pages);
    text = column.is(LogicalTypeRoot.VARCHAR);
  }

  static boolean suits(LogicalType column) {
    return column.isAnyOf(LogicalTypeRoot.VARCHAR, LogicalTypeRoot.VARBINARY);
  }

  @Override
  void store(RowData row, int position) {
    if (!text) {
      page.add(row.getBinary(position));
      return;
    }
    BinaryStringData value = (BinaryStringData) row.getString(position);
    MemorySegment[] segments = value.getSegments();
    if (segments.length == 1 && !segments[0].isOffHeap()) {
      page.add(segments[0].getArray(), value.getOffset(), value.getSizeInBytes());
    } else {
      page.add(value.toBytes());
    }
  }

  @Override
  int plainBytes() {
    return page.bytes();
  }

  @Override
  BytesInput plainValues() {
    return page.plain(values);
  }

  @Override
  BytesInput plainEntries(int count) {
    return entryValues.plain(count);
  }

  /** Two values with one hash end the dictionary too, as there is no harm in that. */
  @Override
  boolean lookUp(int[] entries) {
    for (int i = 0; i < entries.length; i++) {
      int entry = dictionary.entryOf(page.hash(i));
      if (entry == ValueDictionary.FULL || entryValues.bytes() > DICTIONARY_BYTES_MAX) {
        return false;
      } else if (entry == entryValues.size()) {
        entryValues.add(page, i);
      } else if (page.compare(i, entryValues, entry) != 0) {
        return false;
      }
      entries[i] = entry;
    }
    return true;
  }

  @Override
  void bound(Statistics<?> statistics) {
    int lowest = 0;
    int highest = 0;
    for (int i = 1; i < values; i++) {
      if (page.compare(i, page, lowest) < 0) {
        lowest = i;
      } else if (page.compare(i, page, highest) > 0) {
        highest = i;
      }
    }
    statistics.updateStats(Binary.fromConstantByteArray(page.copy(lowest)));
    statistics.updateStats(Binary.fromConstantByteArray(page.copy(highest)));
  }

  @Override
  void clearValues() {
    page.clear();
  }
}
