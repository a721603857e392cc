package dev.refinery.consumers.deliver;

import dev.refinery.model.Destination;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** How an export's files hold rows. */
sealed interface ExportFormat permits CsvFormat, JsonLinesFormat, ParquetFormat {

  /** Rows of one type, which may be reused. */
  interface Rows {
    void forEach(Consumer<RowData> rows);
  }

  static ExportFormat of(Destination.Files.Format format, boolean escapeFormulas, RowType columns) {
    return switch (format) {
      case CSV -> new CsvFormat(columns, escapeFormulas);
      case JSONL -> new JsonLinesFormat(columns);
      case PARQUET -> new ParquetFormat(columns);
    };
  }

  void write(Path file, Rows rows) throws IOException;

  /** Gives each row of a file as text. */
  void read(Path file, Consumer<List<@Nullable String>> rows) throws IOException;

  /** What {@link #read} gives for a row that was written. */
  Function<RowData, List<@Nullable String>> cells();
}
