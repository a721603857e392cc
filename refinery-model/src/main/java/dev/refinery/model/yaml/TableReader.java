package dev.refinery.model.yaml;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import dev.refinery.model.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
                "view",
                "key",
                "partition_by",
                PublishReader.KEY,
                "expect",
                "references",
                "versions");
        Sql sql = sql(entry, table).orElse(new Sql("", entry.place()));
        Place place = table.place("key", "partition_by");
        tables.add(
            isView(table)
                ? new DerivedTable(
                    entry.name(),
                    place,
                    sql,
                    table.columns("key"),
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    true)
                : new DerivedTable(
                    entry.name(),
                    place,
                    sql,
                    table.columns("key"),
                    PartitionReader.read(table),
                    IntegrityReader.rules(table),
                    IntegrityReader.references(table),
                    VersionReader.read(entry.name(), table, names)));
        if (sql.text().isBlank() || !table.isSound("key")) {
          entry.doubt(entry.name());
        }
      }
    }
    return List.copyOf(tables);
  }

  /** Also reports the settings that a view cannot have. */
  private static boolean isView(Section table) {
    boolean view = table.get("view").flatMap(Setting::flag).orElse(false);
    if (view) {
      String reason =
          "needs stored rows, and a view has none. Put it on a table that reads the view, or take"
              + " out \"view\".";
      table.forbid(reason, "partition_by", "expect", "references", "versions");
      if (table.get(PublishReader.KEY).flatMap(Setting::flag).orElse(false)) {
        table.forbid(reason, PublishReader.KEY);
      }
    }
    return view;
  }

  /** Points at a file whose name is nearly the table's. */
  private String misnamed(String table) {
    String[] files = folder.resolve(sqlFolder).toFile().list();
    List<String> names = files == null ? List.of() : Stream.of(files).sorted().toList();
    return Spelling.near(
            table,
            names.stream()
                .filter(name -> name.endsWith(".sql"))
                .map(name -> name.substring(0, name.lastIndexOf('.')))
                .toList())
        .stream()
        .findFirst()
        .map(name -> " Is it %s/%s.sql?".formatted(sqlFolder, name))
        .orElse("");
  }

  private Optional<Sql> sql(Setting entry, Section table) {
    String file = sqlFolder + "/" + entry.name() + ".sql";
    Optional<Setting> inline = table.get("sql");
    if (!Files.exists(folder.resolve(file))) {
      if (inline.isEmpty()) {
        entry.report(
            "table \"%s\" has no SQL. Write it in %s, or inline as \"sql\".%s"
                .formatted(entry.name(), file, misnamed(entry.name())));
      }
      return inline.flatMap(Setting::sql);
    }
    table.forbid("is also given by " + file + ". Keep one.", "sql");
    try {
      String text = ProjectText.read(folder, file);
      if (text.isBlank()) {
        entry.report(file + " is empty. It needs one SELECT.");
      }
      return Optional.of(new Sql(text, new Place(file, 1, 1)));
    } catch (RefineryException e) {
      entry.report(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }
}
