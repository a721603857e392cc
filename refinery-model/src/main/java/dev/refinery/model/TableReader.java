package dev.refinery.model;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the {@code tables} of the project or of a consumer, with their SQL. */
final class TableReader {
  private final Path folder;
  private final String sqlFolder;

  /** {@code sqlFolder} is relative to the project's {@code folder}. */
  TableReader(Path folder, String sqlFolder) {
    this.folder = folder;
    this.sqlFolder = sqlFolder;
  }

  List<DerivedTable> read(List<Setting> entries, Names names) {
    List<DerivedTable> tables = new ArrayList<>();
    for (Setting entry : entries) {
      if (names.declare(entry)) {
        Section table =
            entry.section(
                "sql",
                "key",
                "partition_by",
                PublishReader.KEY,
                "expect",
                "references",
                "versions");
        tables.add(
            new DerivedTable(
                entry.name(),
                entry.place(),
                sql(entry, table).orElse(new Sql("", entry.place())),
                table.columns("key"),
                PartitionReader.read(table),
                IntegrityReader.rules(table),
                IntegrityReader.references(table),
                VersionReader.read(entry.name(), table, names)));
      }
    }
    return List.copyOf(tables);
  }

  private Optional<Sql> sql(Setting entry, Section table) {
    String file = sqlFolder + "/" + entry.name() + ".sql";
    Optional<Setting> inline = table.get("sql");
    if (!Files.exists(folder.resolve(file))) {
      if (inline.isEmpty()) {
        entry.report(
            "table \"%s\" has no SQL. Write it in %s, or inline as \"sql\"."
                .formatted(entry.name(), file));
      }
      return inline.flatMap(Setting::sql);
    }
    table.forbid("is also given by " + file + ". Keep one.", "sql");
    try {
      String text = ProjectText.read(folder, file);
      if (text.isBlank()) {
        entry.report(file + " is empty. It needs one SELECT.");
      }
      return Optional.of(new Sql(text, new Place(file, 1)));
    } catch (RefineryException e) {
      entry.report(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }
}
