package dev.refinery.consumers.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.DestinationSpec;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** How an export's files hold rows. */
sealed interface ExportFormat permits CsvFormat, JsonLinesFormat, ParquetFormat {

  /** Rows of one type, which may be reused. */
  interface Rows {
    void forEach(Consumer<RowData> rows);
  }

  static ExportFormat of(
      DestinationSpec.Files.Format format, boolean escapeFormulas, RowType columns) {
    return switch (format) {
      case CSV -> new CsvFormat(columns, escapeFormulas);
      case JSONL -> new JsonLinesFormat(columns);
      case PARQUET -> new ParquetFormat(columns);
    };
  }

  static Writer text(OutputFile file) {
    return new BufferedWriter(new OutputStreamWriter(file.create(), UTF_8.newEncoder()));
  }

  static BufferedReader text(InputFile file) {
    return new BufferedReader(new InputStreamReader(file.newStream(), UTF_8.newDecoder()));
  }

  void write(OutputFile file, Rows rows) throws IOException;

  /** Gives each row of a file as text. */
  void read(InputFile file, Consumer<List<@Nullable String>> rows) throws IOException;

  /** What {@link #read} gives for a row that was written. */
  Function<RowData, List<@Nullable String>> cells();
}
