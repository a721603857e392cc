package dev.refinery.consumers.files;

import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowValues;
import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** CSV with a header. */
record CsvFormat(RowType columns, boolean escapeFormulas) implements ExportFormat {
  @Override
  public void write(OutputFile file, Rows rows) throws IOException {
    try (Writer out = ExportFormat.text(file)) {
      CsvWriter csv = new CsvWriter(out, escapeFormulas);
      csv.write(columns.getFieldNames());
      Function<RowData, List<@Nullable Object>> values = RowValues.converter(columns);
      rows.forEach(row -> csv.write(values.apply(row)));
    }
  }

  @Override
  public void read(InputFile file, Consumer<List<@Nullable String>> rows) throws IOException {
    try (CSVParser parser = CSVParser.parse(ExportFormat.text(file), CsvWriter.QUOTED)) {
      Iterator<CSVRecord> records = parser.iterator();
      List<@Nullable String> header = CsvWriter.cells(columns.getFieldNames(), escapeFormulas);
      if (!records.hasNext() || !records.next().toList().equals(header)) {
        throw RefineryException.failed(
            "the header of " + file.location() + " does not name its columns");
      }
      records.forEachRemaining(row -> rows.accept(Arrays.asList(row.values())));
    }
  }

  @Override
  public Function<RowData, List<@Nullable String>> cells() {
    return RowValues.converter(columns).andThen(row -> CsvWriter.cells(row, escapeFormulas));
  }
}
