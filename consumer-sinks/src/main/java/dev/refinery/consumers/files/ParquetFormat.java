package dev.refinery.consumers.files;

import dev.refinery.consumers.destination.RowComparison;
import dev.refinery.lake.parquet.ParquetFile;
import dev.refinery.rows.RowValues;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** Parquet, with the types that the table's own files have. */
record ParquetFormat(RowType columns) implements ExportFormat {
  @Override
  public void write(OutputFile file, Rows rows) throws IOException {
    try (FileAppender<RowData> out = new ParquetFile(columns).create(file)) {
      rows.forEach(out::add);
    }
  }

  @Override
  public void read(InputFile file, Consumer<List<@Nullable String>> rows) throws IOException {
    Function<RowData, List<@Nullable String>> cells = cells();
    new ParquetFile(columns).forEach(file, row -> rows.accept(cells.apply(row)));
  }

  @Override
  public Function<RowData, List<@Nullable String>> cells() {
    return RowValues.converter(columns).andThen(RowComparison::texts);
  }
}
