package dev.refinery.lake.parquet;

import java.io.IOException;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileWriter;

/** The compressed pages of some rows, in memory until they go into the file together. */
final class RowGroup {
  private final ColumnChunkPageWriteStore pages;
  private final LeafColumn[] leaves;
  private final ColumnWriteStore otherColumns;
  private final ColumnSplit split;
  private long rows;

  RowGroup(ColumnSplit split, PageCompressor compressor) {
    this.split = split;
    pages =
        new ColumnChunkPageWriteStore(
            compressor,
            split.schema,
            ParquetAppender.SETTINGS.getAllocator(),
            ParquetAppender.SETTINGS.getColumnIndexTruncateLength());
    leaves = split.leaves(pages);
    otherColumns = split.others(pages);
  }

  long rows() {
    return rows;
  }

  void add(RowData row) {
    for (LeafColumn leaf : leaves) {
      leaf.add(row);
    }
    if (split.writeOthers(row)) {
      otherColumns.endRecord();
    }
    rows++;
  }

  long bytes() {
    return otherColumns.getBufferedSize()
        + Stream.of(leaves).mapToLong(LeafColumn::bufferedBytes).sum();
  }

  void writeTo(ParquetFileWriter file) throws IOException {
    for (LeafColumn leaf : leaves) {
      leaf.finish();
    }
    otherColumns.flush();
    file.startBlock(rows);
    pages.flushToFileWriter(file);
    file.endBlock();
    otherColumns.close();
  }
}
