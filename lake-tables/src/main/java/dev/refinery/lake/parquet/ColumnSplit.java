package dev.refinery.lake.parquet;

import com.google.common.collect.Streams;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.impl.ColumnWriteStoreV1;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;

/** Divides a file's columns between our {@link LeafColumn}s and Iceberg's writer. */
final class ColumnSplit {
  final MessageType schema;

  private final RowType columns;
  private final int[] leaves;
  private final MessageType otherSchema;
  private final ProjectedRowData otherValues;

  /** The file's columns, by the names under which Iceberg's writer asks for them. */
  private final Map<ColumnDescriptor, ColumnDescriptor> respelt = new HashMap<>();

  private final ParquetValueWriter<RowData> others;

  /** {@code schema} is the file's, which may spell names otherwise than Iceberg does. */
  ColumnSplit(Schema table, RowType columns, MessageType schema) {
    this.columns = columns;
    this.schema = schema;
    IntPredicate isLeaf = at -> LeafColumn.suits(columns.getTypeAt(at));
    leaves = IntStream.range(0, columns.getFieldCount()).filter(isLeaf).toArray();
    int[] rest = IntStream.range(0, columns.getFieldCount()).filter(isLeaf.negate()).toArray();
    otherSchema = select(schema, rest);
    MessageType icebergs = select(ParquetSchemaUtil.convert(table, "table"), rest);
    Streams.forEachPair(
        icebergs.getColumns().stream(), otherSchema.getColumns().stream(), respelt::put);
    otherValues = ProjectedRowData.from(rest);
    others =
        FlinkParquetWriters.buildWriter(
            new RowType(IntStream.of(rest).mapToObj(columns.getFields()::get).toList()), icebergs);
  }

  private static MessageType select(MessageType schema, int[] fields) {
    return new MessageType("table", IntStream.of(fields).mapToObj(schema::getType).toList());
  }

  LeafColumn[] leaves(PageWriteStore pages) {
    LeafColumn[] opened = new LeafColumn[leaves.length];
    for (int i = 0; i < leaves.length; i++) {
      ColumnDescriptor stored =
          schema.getColumnDescription(new String[] {schema.getFieldName(leaves[i])});
      opened[i] =
          LeafColumn.of(
              leaves[i],
              columns.getTypeAt(leaves[i]),
              stored.getPrimitiveType(),
              pages.getPageWriter(stored));
    }
    return opened;
  }

  /** Points Iceberg's writer at a new row group. */
  ColumnWriteStore others(PageWriteStore pages) {
    ColumnWriteStore store =
        new ColumnWriteStoreV1(otherSchema, pages, ParquetAppender.SETTINGS) {
          @Override
          public ColumnWriter getColumnWriter(ColumnDescriptor column) {
            return super.getColumnWriter(respelt.get(column));
          }
        };
    others.setColumnStore(store);
    return store;
  }

  /** Returns whether there are any. */
  boolean writeOthers(RowData row) {
    if (leaves.length == columns.getFieldCount()) {
      return false;
    }
    others.write(0, otherValues.replaceRow(row));
    return true;
  }

  /** What the footer cannot tell, such as the count of NaNs. */
  Stream<FieldMetrics<?>> metrics() {
    return others.metrics();
  }
}
