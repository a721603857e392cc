package dev.refinery.cli;

import dev.refinery.cli.terminal.TextTable;
import dev.refinery.consumers.files.CsvWriter;
import dev.refinery.rows.RowValues;
import java.io.PrintWriter;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Prints a query's rows. */
sealed interface ResultPrinter {
  void row(List<@Nullable Object> values);

  default void finish() {}

  enum Format {
    TABLE,
    CSV,
    JSONL;

    ResultPrinter printer(RowType columns, PrintWriter out) {
      return switch (this) {
        case TABLE -> new Aligned(columns, out);
        case CSV -> {
          CsvWriter writer = new CsvWriter(out, true);
          writer.write(columns.getFieldNames());
          yield new Csv(writer);
        }
        case JSONL -> new JsonLines(columns.getFieldNames(), out);
      };
    }
  }

  /** A long result goes out in pages, each aligned by itself, so that memory stays bounded. */
  final class Aligned implements ResultPrinter {
    private static final int PAGE_ROWS = 10_000;

    private final RowType columns;
    private final PrintWriter out;
    private TextTable page;

    Aligned(RowType columns, PrintWriter out) {
      this.columns = columns;
      this.out = out;
      page = newPage(columns);
    }

    private static TextTable newPage(RowType columns) {
      return new TextTable(
          columns.getFieldNames(), i -> columns.getTypeAt(i).is(LogicalTypeFamily.NUMERIC));
    }

    @Override
    public void row(List<@Nullable Object> values) {
      if (page.size() == PAGE_ROWS) {
        finish();
        page = newPage(columns);
      }
      page.add(
          values.stream().map(value -> value == null ? "NULL" : RowValues.toText(value)).toList());
    }

    @Override
    public void finish() {
      page.print(out);
    }
  }

  record Csv(CsvWriter writer) implements ResultPrinter {
    @Override
    public void row(List<@Nullable Object> values) {
      writer.write(values);
    }
  }

  record JsonLines(List<String> names, PrintWriter out) implements ResultPrinter {
    @Override
    public void row(List<@Nullable Object> values) {
      out.println(RowValues.toJson(RowValues.zip(names, values)));
    }
  }
}
