package dev.refinery.consumers.deliver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.lake.read.TableVersion;
import dev.refinery.rows.RowValues;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.csv.CSVParser;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A table's version as CSV. */
record CsvSnapshot(TableVersion version, boolean escapeFormulas) {
  /** Returns the number of rows. */
  long write(Path file) throws IOException {
    long[] count = {0};
    try (Writer out = Files.newBufferedWriter(file, StandardOpenOption.CREATE_NEW)) {
      CsvWriter csv = new CsvWriter(out, escapeFormulas);
      csv.write(version.columns().getFieldNames());
      forEachRow(
          row -> {
            csv.write(row);
            count[0]++;
          });
    }
    return count[0];
  }

  Optional<String> difference(FollowedTable table, List<Path> files) throws IOException {
    for (Path file : files) {
      try (CSVParser parser = CSVParser.parse(file, UTF_8, CsvWriter.QUOTED)) {
        if (!parser.stream().limit(1).anyMatch(first -> first.toList().equals(header()))) {
          return Optional.of("%s differs in the header of %s".formatted(table.name(), file));
        }
      }
    }
    return new Comparison(table, version.columns().getFieldNames())
        .<IOException>difference(this::forEach, rows -> read(files, rows));
  }

  private static void read(List<Path> files, Consumer<List<@Nullable String>> rows)
      throws IOException {
    for (Path file : files) {
      try (CSVParser parser = CSVParser.parse(file, UTF_8, CsvWriter.QUOTED)) {
        parser.stream().skip(1).forEach(row -> rows.accept(Arrays.asList(row.values())));
      }
    }
  }

  private List<@Nullable String> header() {
    return CsvWriter.cells(version.columns().getFieldNames(), escapeFormulas);
  }

  private void forEach(Consumer<List<@Nullable String>> rows) {
    forEachRow(row -> rows.accept(CsvWriter.cells(row, escapeFormulas)));
  }

  private void forEachRow(Consumer<List<@Nullable Object>> rows) {
    Function<RowData, List<@Nullable Object>> converter = RowValues.converter(version.columns());
    version.forEach(row -> rows.accept(converter.apply(row)));
  }
}
