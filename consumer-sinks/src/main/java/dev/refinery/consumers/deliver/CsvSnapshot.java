package dev.refinery.consumers.deliver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.lake.read.TableVersion;
import dev.refinery.lake.rows.RowValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.QuoteMode;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A table's version as CSV, in which null is empty and the empty string is quoted. */
record CsvSnapshot(TableVersion version, boolean escapeFormulas) {
  private static final CSVFormat PLAIN = CSVFormat.RFC4180;

  /** Also tells null from the empty string when it reads, and keeps a null row's blank line. */
  private static final CSVFormat QUOTED =
      PLAIN.builder().setQuoteMode(QuoteMode.ALL_NON_NULL).get();

  /** Spreadsheets can trim a cell, and take the full-width signs for the plain ones. */
  private static final Pattern FORMULA =
      Pattern.compile("[\\t\\r]|\\s*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20]");

  /** Returns the number of rows. */
  long write(Path file) throws IOException {
    long[] count = {0};
    try (Writer out = Files.newBufferedWriter(file, StandardOpenOption.CREATE_NEW)) {
      print(header(), out);
      forEach(
          row -> {
            print(row, out);
            count[0]++;
          });
    }
    return count[0];
  }

  Optional<String> difference(FollowedTable table, List<Path> files) throws IOException {
    for (Path file : files) {
      try (CSVParser parser = CSVParser.parse(file, UTF_8, QUOTED)) {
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
      try (CSVParser parser = CSVParser.parse(file, UTF_8, QUOTED)) {
        parser.stream().skip(1).forEach(row -> rows.accept(Arrays.asList(row.values())));
      }
    }
  }

  private List<@Nullable String> header() {
    return cells(version.columns().getFieldNames());
  }

  private void forEach(Consumer<List<@Nullable String>> rows) {
    Function<RowData, List<@Nullable Object>> converter = RowValues.converter(version.columns());
    version.forEach(row -> rows.accept(cells(converter.apply(row))));
  }

  private List<@Nullable String> cells(List<? extends @Nullable Object> values) {
    List<@Nullable String> cells = new ArrayList<>(values.size());
    for (Object value : values) {
      cells.add(value == null ? null : cell(value));
    }
    return cells;
  }

  private String cell(Object value) {
    String text = RowValues.toText(value);
    boolean formula =
        escapeFormulas && !(value instanceof Number) && FORMULA.matcher(text).lookingAt();
    return formula ? "'" + text : text;
  }

  private static void print(List<@Nullable String> cells, Writer out) {
    try {
      for (int i = 0; i < cells.size(); i++) {
        String cell = cells.get(i);
        ("".equals(cell) ? QUOTED : PLAIN).print(cell, out, i == 0);
      }
      PLAIN.println(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
