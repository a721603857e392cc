package dev.refinery.lake.parquet;

import dev.refinery.lake.Layout;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.data.FlinkParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Types;

/** A Parquet file that belongs to no table, so its readers go by the names of its columns. */
public record ParquetFile(RowType columns) {

  public FileAppender<RowData> create(OutputFile file) throws IOException {
    Schema schema = schema();
    return new ParquetAppender(
        schema,
        new ColumnSplit(
            schema,
            columns,
            new MessageType("table", fields(ParquetSchemaUtil.convert(schema, "table"), schema))),
        MetricsConfig.getDefault(),
        file);
  }

  /** Rows are reused. */
  public void forEach(InputFile input, Consumer<RowData> rows) throws IOException {
    Schema schema = schema();
    try (CloseableIterable<RowData> file =
        Parquet.read(input)
            .project(schema)
            .createReaderFunc(
                (MessageType stored) -> FlinkParquetReaders.buildReader(schema, stored))
            .build()) {
      file.forEach(rows);
    }
  }

  private Schema schema() {
    return Layout.unpartitioned(columns).schema();
  }

  private static List<Type> fields(GroupType group, Schema schema) {
    return group.getFields().stream().map(field -> withOwnName(field, schema)).toList();
  }

  /** Iceberg spells "a b" as a_x20b, since its own readers go by field ids. */
  private static Type withOwnName(Type field, Schema schema) {
    if (field.getId() == null) {
      return field.asGroupType().withNewFields(fields(field.asGroupType(), schema));
    }
    int id = field.getId().intValue();
    Types.Builder<?, ? extends Type> builder =
        field.isPrimitive()
            ? Types.primitive(field.asPrimitiveType().getPrimitiveTypeName(), field.getRepetition())
                .length(field.asPrimitiveType().getTypeLength())
            : Types.buildGroup(field.getRepetition())
                .addFields(fields(field.asGroupType(), schema).toArray(Type[]::new));
    builder.as(field.getLogicalTypeAnnotation()).id(id);
    return builder.named(schema.findField(id).name());
  }
}
