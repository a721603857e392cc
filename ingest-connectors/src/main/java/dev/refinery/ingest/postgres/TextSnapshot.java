package dev.refinery.ingest.postgres;

import static java.util.stream.Collectors.joining;

import io.debezium.snapshot.spi.SnapshotQuery;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Has Debezium's snapshot read each value as the text that the log would give for it. */
public final class TextSnapshot implements SnapshotQuery {
  static final String NAME = "refinery_text";

  /** A cast to text would trim or respell some types, and IS NULL looks inside a composite. */
  static String text(String quotedColumn) {
    return "CASE WHEN num_nulls(%s) = 0 THEN format('%%s', %<s) END".formatted(quotedColumn);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public Optional<String> snapshotQuery(String quotedTable, List<String> quotedColumns) {
    return Optional.of(
        quotedColumns.stream()
            .map(column -> text(column) + " AS " + column)
            .collect(joining(", ", "SELECT ", " FROM " + quotedTable)));
  }
}
