package dev.refinery.model.yaml;

import dev.refinery.model.Sql;
import dev.refinery.model.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads a table's {@code versions}. */
final class VersionReader {
  private static final Pattern QUOTED = Pattern.compile("'[^']*+'|`[^`]*+`");

  private VersionReader() {}

  /** Each version takes its name in {@code names}. */
  static List<Version> read(String table, Section section, Names names) {
    List<Version> versions = new ArrayList<>();
    for (Setting entry : section.entries("versions")) {
      if (entry.name().matches("0|[1-9][0-9]{0,8}")) {
        Version version =
            new Version(table, Integer.parseInt(entry.name()), entry.place(), columns(entry));
        names.takeFor(entry, version.name(), "version");
        if (entry.isSound()) {
          versions.add(version);
        } else {
          entry.doubt(version.name());
        }
      } else {
        entry.report("a version is a whole number, such as 1, not \"" + entry.name() + "\".");
        entry.doubt(table + "_v" + entry.name().replaceAll("\\D", ""));
      }
    }
    return List.copyOf(versions);
  }

  private static List<Sql> columns(Setting version) {
    if (version.items().isEmpty()) {
      version.report("version " + version.name() + " needs at least one column.");
    }
    List<Sql> columns = new ArrayList<>();
    for (Setting item : version.items()) {
      Optional<Sql> column = item.sql();
      // Joining the pieces again would lose the quotes and spaces that YAML has taken from them.
      if (column.isPresent() && !isWhole(column.get().text())) {
        item.report(
            "\"%s\" is not a whole expression. In [...], a comma ends an item, so put an expression that has one in double quotes."
                .formatted(item.written()));
        break;
      }
      column.ifPresent(columns::add);
    }
    return List.copyOf(columns);
  }

  private static boolean isWhole(String expression) {
    String bare = QUOTED.matcher(expression).replaceAll("");
    return !bare.contains("'") && bare.replace("(", "").length() == bare.replace(")", "").length();
  }
}
