package dev.refinery.model.yaml;

import dev.refinery.model.DestinationSpec;
import dev.refinery.model.DestinationSpec.Files.Format;
import dev.refinery.model.DestinationSpec.Files.Mode;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads a consumer's {@code to}, or the one that a profile gives it. */
final class DestinationReader {
  private static final List<String> TYPES = List.of("iceberg", "jdbc", "files", "kafka", "redis");
  private static final String DEFAULT_EXPORT_PATH = "export";
  private static final Pattern DATABASE = Pattern.compile("(?i)sqlite3?|postgres(ql)?|pg");

  private final Path folder;

  DestinationReader(Path folder) {
    this.folder = folder;
  }

  List<DestinationSpec> read(Setting to) {
    if (to.items().isEmpty()) {
      to.report("\"to\" needs at least one of " + String.join(", ", TYPES) + ".");
    }
    List<DestinationSpec> destinations = new ArrayList<>();
    for (Setting item : to.items()) {
      Optional<DestinationSpec> destination =
          item.isMapping() ? longForm(item) : type(item).flatMap(type -> shortForm(item, type));
      if (destination.filter(destinations::contains).isPresent()) {
        item.report("\"to\" names this destination twice.");
      } else {
        destination.ifPresent(destinations::add);
      }
    }
    return List.copyOf(destinations);
  }

  private static Optional<String> type(Setting type) {
    if (!DATABASE.matcher(type.written()).matches()) {
      return type.oneOf(TYPES);
    }
    type.reportValue(
        "the type for a database is jdbc, not \""
            + type.written()
            + "\". {type: jdbc} is an embedded SQLite file;"
            + " for PostgreSQL, add url: \"jdbc:postgresql://host/database\".");
    return Optional.empty();
  }

  private static Optional<DestinationSpec> shortForm(Setting item, String type) {
    if (type.equals("redis")) {
      item.report("redis needs a \"url\", as in {type: redis, url: \"redis://host\"}.");
      return Optional.empty();
    }
    return Optional.of(
        switch (type) {
          case "jdbc" -> new DestinationSpec.Jdbc(null, null, null, null);
          case "files" ->
              new DestinationSpec.Files(DEFAULT_EXPORT_PATH, Format.CSV, Mode.SNAPSHOT, true);
          case "kafka" -> new DestinationSpec.Kafka();
          default -> new DestinationSpec.Iceberg();
        });
  }

  private Optional<DestinationSpec> longForm(Setting item) {
    Optional<Setting> type = item.entry("type");
    if (type.isEmpty()) {
      item.report("a destination needs a \"type\": " + String.join(" or ", TYPES) + ".");
    }
    return type.flatMap(DestinationReader::type)
        .flatMap(
            name ->
                switch (name) {
                  case "jdbc" ->
                      Optional.of(jdbc(item.section("type", "url", "user", "password", "schema")));
                  case "files" ->
                      Optional.of(
                          files(item.section("type", "path", "format", "mode", "escape_formulas")));
                  case "redis" -> RedisReader.read(item);
                  default -> {
                    item.section("type");
                    yield shortForm(item, name);
                  }
                });
  }

  private static DestinationSpec jdbc(Section jdbc) {
    if (jdbc.get("url").isEmpty()) {
      jdbc.forbid(
          "needs a \"url\": the embedded SQLite file has none.", "user", "password", "schema");
    }
    Optional<String> url = jdbc.text("url");
    if (url.filter(text -> !text.startsWith("jdbc:")).isPresent()) {
      jdbc.forbid("must start with jdbc:, as in jdbc:postgresql://host/database.", "url");
    }
    return new DestinationSpec.Jdbc(
        url.orElse(null),
        jdbc.text("user").orElse(null),
        jdbc.get("password").flatMap(Setting::anyText).orElse(null),
        jdbc.text("schema").orElse(null));
  }

  private DestinationSpec files(Section files) {
    Format format =
        files.get("format").flatMap(word -> word.choice(Format.class)).orElse(Format.CSV);
    boolean escape =
        files.get("escape_formulas").flatMap(Setting::flag).orElse(format == Format.CSV);
    if (escape && format != Format.CSV) {
      files.forbid("is for csv; the other formats are exact.", "escape_formulas");
    }
    return new DestinationSpec.Files(
        files
            .get("path")
            .flatMap(path -> path.parsed("a folder's path or s3://bucket/folder", this::validPath))
            .orElse(DEFAULT_EXPORT_PATH),
        format,
        files.get("mode").flatMap(word -> word.choice(Mode.class)).orElse(Mode.SNAPSHOT),
        escape);
  }

  private Optional<String> validPath(String path) {
    if (path.matches("(?s)\\w+://.*")) {
      return Optional.of(path).filter(DestinationSpec.Files::isBucket);
    }
    try {
      return Optional.of(folder.resolve(path)).map(resolved -> path);
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }
}
