package dev.refinery.consumers.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.refinery.rows.RowValues;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** One JSON object a line, with every column in it. */
record JsonLinesFormat(RowType columns) implements ExportFormat {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  @Override
  public void write(OutputFile file, Rows rows) throws IOException {
    try (Writer out = ExportFormat.text(file)) {
      Function<RowData, String> line = lines();
      rows.forEach(
          row -> {
            try {
              out.append(line.apply(row)).append('\n');
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    }
  }

  @Override
  public void read(InputFile file, Consumer<List<@Nullable String>> rows) throws IOException {
    try (BufferedReader text = ExportFormat.text(file)) {
      text.lines().map(parser()).forEach(rows);
    }
  }

  @Override
  public Function<RowData, List<@Nullable String>> cells() {
    return lines().andThen(parser());
  }

  private Function<RowData, String> lines() {
    List<String> names = columns.getFieldNames();
    return RowValues.converter(columns)
        .andThen(values -> RowValues.toJson(RowValues.zip(names, values)).toString());
  }

  private Function<String, List<@Nullable String>> parser() {
    List<String> names = columns.getFieldNames();
    return line -> {
      JsonNode object;
      try {
        object = JSON.readTree(line);
      } catch (JsonProcessingException e) {
        throw new UncheckedIOException(e);
      }
      List<@Nullable String> cells = new ArrayList<>(names.size());
      for (String name : names) {
        JsonNode value = object.path(name);
        cells.add(value.isTextual() || value.isNull() ? value.textValue() : value.toString());
      }
      return cells;
    };
  }
}
