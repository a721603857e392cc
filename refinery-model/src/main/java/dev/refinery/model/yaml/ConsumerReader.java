package dev.refinery.model.yaml;

import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Destination;
import dev.refinery.model.Destination.Files.Format;
import dev.refinery.model.Destination.Files.Mode;
import dev.refinery.model.Problems;
import dev.refinery.model.Reads;
import dev.refinery.model.Spelling;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads {@code consumers}. */
final class ConsumerReader {
  private static final List<String> TYPES = List.of("iceberg", "jdbc", "files", "kafka", "redis");
  private static final List<String> LAYERS = List.of("raw", "audit");
  private static final String DEFAULT_EXPORT_PATH = "export";

  /** A table in a folder or a database that several consumers could name. */
  private record Target(String store, String table) {}

  private final Path folder;
  private final Names pureTables;
  private final Problems problems;
  private final Map<Target, String> writers = new HashMap<>();

  ConsumerReader(Path folder, Names pureTables, Problems problems) {
    this.folder = folder;
    this.pureTables = pureTables;
    this.problems = problems;
  }

  /** The chosen profile's {@code to} replaces that of each consumer which it names. */
  List<Consumer> read(List<Setting> entries, List<Setting> profiles, @Nullable String chosen) {
    List<String> known = entries.stream().map(Setting::name).toList();
    Map<String, Setting> replaced = new HashMap<>();
    for (Setting profile : profiles) {
      for (Setting to : destinationsIn(profile)) {
        if (!known.contains(to.name())) {
          to.report(
              "there is no consumer \"%s\".%s"
                  .formatted(to.name(), Spelling.didYouMean(to.name(), known)));
        } else if (profile.name().equals(chosen)) {
          replaced.put(to.name(), to);
        }
      }
    }
    Names names = new Names();
    return entries.stream()
        .filter(names::declare)
        .map(entry -> consumer(entry, Optional.ofNullable(replaced.get(entry.name()))))
        .toList();
  }

  private static List<Setting> destinationsIn(Setting profile) {
    return profile.entries().stream()
        .filter(entry -> entry.name().equals("to"))
        .flatMap(to -> to.entries().stream())
        .toList();
  }

  private Consumer consumer(Setting entry, Optional<Setting> profilesTo) {
    String name = entry.name();
    if (LAYERS.stream().anyMatch(name::equalsIgnoreCase)) {
      entry.report("a consumer cannot be called \"" + name + "\": that layer has its namespace.");
    }
    Section section = entry.section("to", "every", "reads", "tables");
    List<Setting> tables = section.entries("tables");
    if (tables.isEmpty()) {
      entry.report("consumer \"" + name + "\" needs at least one entry under \"tables\".");
    }
    Consumer consumer =
        new Consumer(
            name,
            entry.place(),
            profilesTo
                .or(() -> section.get("to"))
                .map(this::destinations)
                .orElse(List.of(new Destination.Iceberg())),
            new TableReader(folder, "consumers/" + name).read(tables, pureTables.nested()),
            section.get("every").flatMap(Setting::duration).orElse(Duration.ZERO),
            section
                .get("reads")
                .map(reads -> new Reads(reads.placeWithNames(), reads.texts()))
                .orElse(null));
    if (!section.isSound("to")) {
      entry.doubt(consumer.describeDestinations());
    }
    for (Destination destination : consumer.destinations()) {
      consumer.tables().forEach(table -> check(name, destination, table));
    }
    return consumer;
  }

  private void check(String consumer, Destination destination, DerivedTable table) {
    if (destination instanceof Destination.Files files) {
      claim(folder.resolve(files.path()).normalize().toString(), "path", consumer, table);
    } else if (destination instanceof Destination.Jdbc jdbc) {
      if (table.key().isEmpty()) {
        problems.add(
            table.place(),
            "table \"" + table.name() + "\" needs a \"key\", by which jdbc updates its rows.");
      }
      if (jdbc.url() != null) {
        claim(jdbc.url() + " " + jdbc.schema(), "schema", consumer, table);
      }
    } else if (destination instanceof Destination.Redis && table.key().isEmpty()) {
      problems.add(
          table.place(),
          "table \"" + table.name() + "\" needs a \"key\", by which Redis finds its rows.");
    }
  }

  private void claim(String store, String key, String consumer, DerivedTable table) {
    String first =
        writers.putIfAbsent(new Target(store, table.name().toLowerCase(Locale.ROOT)), consumer);
    if (first != null) {
      problems.add(
          table.place(),
          ("consumer \"%s\" already writes a table \"%s\" to the same %s."
                  + " Rename the table, or set another \"%<s\".")
              .formatted(first, table.name(), key));
    }
  }

  private List<Destination> destinations(Setting to) {
    if (to.items().isEmpty()) {
      to.report("\"to\" needs at least one of " + String.join(", ", TYPES) + ".");
    }
    List<Destination> destinations = new ArrayList<>();
    for (Setting item : to.items()) {
      Optional<Destination> destination =
          item.isMapping()
              ? longForm(item)
              : item.oneOf(TYPES).flatMap(type -> shortForm(item, type));
      if (destination.filter(destinations::contains).isPresent()) {
        item.report("\"to\" names this destination twice.");
      } else {
        destination.ifPresent(destinations::add);
      }
    }
    return List.copyOf(destinations);
  }

  private static Optional<Destination> shortForm(Setting item, String type) {
    if (type.equals("redis")) {
      item.report("redis needs a \"url\", as in {type: redis, url: \"redis://host\"}.");
      return Optional.empty();
    }
    return Optional.of(
        switch (type) {
          case "jdbc" -> new Destination.Jdbc(null, null, null, null);
          case "files" ->
              new Destination.Files(DEFAULT_EXPORT_PATH, Format.CSV, Mode.SNAPSHOT, true);
          case "kafka" -> new Destination.Kafka();
          default -> new Destination.Iceberg();
        });
  }

  private Optional<Destination> longForm(Setting item) {
    Optional<Setting> type =
        item.entries().stream().filter(entry -> entry.name().equals("type")).findFirst();
    if (type.isEmpty()) {
      item.report("a destination needs a \"type\": " + String.join(" or ", TYPES) + ".");
    }
    return type.flatMap(value -> value.oneOf(TYPES))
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

  private static Destination jdbc(Section jdbc) {
    if (jdbc.get("url").isEmpty()) {
      jdbc.forbid(
          "needs a \"url\": the embedded SQLite file has none.", "user", "password", "schema");
    }
    Optional<String> url = jdbc.text("url");
    if (url.filter(text -> !text.startsWith("jdbc:")).isPresent()) {
      jdbc.forbid("must start with jdbc:, as in jdbc:postgresql://host/database.", "url");
    }
    return new Destination.Jdbc(
        url.orElse(null),
        jdbc.text("user").orElse(null),
        jdbc.get("password").flatMap(Setting::anyText).orElse(null),
        jdbc.text("schema").orElse(null));
  }

  private Destination files(Section files) {
    Format format =
        files.get("format").flatMap(word -> word.choice(Format.class)).orElse(Format.CSV);
    boolean escape =
        files.get("escape_formulas").flatMap(Setting::flag).orElse(format == Format.CSV);
    if (escape && format != Format.CSV) {
      files.forbid("is for csv; the other formats are exact.", "escape_formulas");
    }
    return new Destination.Files(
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
      return Optional.of(path).filter(Destination.Files::isBucket);
    }
    try {
      return Optional.of(folder.resolve(path)).map(resolved -> path);
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }
}
