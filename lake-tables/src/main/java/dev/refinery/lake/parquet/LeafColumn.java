package dev.refinery.lake.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;

/**
 * Gathers a page of one top-level column, then encodes it in a few tight loops. Pages have version
 * 1 and a dictionary or plain values, which every reader of Parquet knows.
 */
abstract sealed class LeafColumn permits NumberColumn, BytesColumn {
  static final int FIRST_CAPACITY = 256;
  private static final int PAGE_ROWS = 16_384;
  private static final int PAGE_BYTES = 512 << 10;

  final PrimitiveType type;
  final ValueDictionary dictionary = new ValueDictionary();

  /** How many rows of the page are not null. */
  int values;

  private final int position;
  private final boolean optional;
  private final PageWriter pages;
  private final BitSet nulls = new BitSet();
  private int rows;

  /** The entries that the pages so far refer to. */
  private int entriesUsed;

  private boolean plain;

  LeafColumn(int position, PrimitiveType type, PageWriter pages) {
    this.position = position;
    this.type = type;
    this.pages = pages;
    optional = type.isRepetition(Type.Repetition.OPTIONAL);
  }

  /** Whether {@link #of} takes this column. */
  static boolean suits(LogicalType column) {
    return NumberColumn.suits(column) || BytesColumn.suits(column);
  }

  static LeafColumn of(int position, LogicalType column, PrimitiveType type, PageWriter pages) {
    return NumberColumn.suits(column)
        ? new NumberColumn(position, column, type, pages)
        : new BytesColumn(position, column, type, pages);
  }

  /** Stores the row's value as number {@link #values} of the page. */
  abstract void store(RowData row, int position);

  /** The page's values in the plain encoding. */
  abstract BytesInput plainValues();

  abstract int plainBytes();

  /** Finds each value's entry in the dictionary; false once that is full. */
  abstract boolean lookUp(int[] entries);

  /** Adds the page's lowest and highest value. */
  abstract void bound(Statistics<?> statistics);

  abstract BytesInput plainEntries(int count);

  abstract void clearValues();

  final void add(RowData row) {
    if (optional && row.isNullAt(position)) {
      nulls.set(rows);
    } else {
      store(row, position);
      values++;
    }
    if (++rows == PAGE_ROWS || plainBytes() >= PAGE_BYTES) {
      writePage();
    }
  }

  final long bufferedBytes() {
    return pages.getMemSize() + plainBytes();
  }

  @SuppressWarnings("deprecation") // The names that version 1 of the format uses.
  private void writePage() {
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls(rows - values);
    if (values > 0) {
      bound(statistics);
    }
    int[] entries = new int[plain ? 0 : values];
    // As in Parquet's own writer, the first page shows whether values repeat, and no page with a
    // dictionary follows a plain one.
    plain = plain || !lookUp(entries) || (entriesUsed == 0 && 2 * dictionary.size() >= values);
    entriesUsed = plain ? entriesUsed : dictionary.size();
    try {
      pages.writePage(
          BytesInput.concat(
              optional ? Runs.presence(rows, nulls) : BytesInput.empty(),
              plain ? plainValues() : Runs.entries(entries, entriesUsed)),
          rows,
          rows,
          statistics,
          Encoding.BIT_PACKED,
          optional ? Encoding.RLE : Encoding.BIT_PACKED,
          plain ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rows = 0;
    values = 0;
    nulls.clear();
    clearValues();
  }

  /** Ends the column's part of a row group. */
  @SuppressWarnings("deprecation")
  final void finish() throws IOException {
    if (rows > 0) {
      writePage();
    }
    if (entriesUsed > 0) {
      pages.writeDictionaryPage(
          new DictionaryPage(plainEntries(entriesUsed), entriesUsed, Encoding.PLAIN_DICTIONARY));
    }
  }
}
