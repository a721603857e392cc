package dev.refinery.model.yaml;

import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Problems;
import dev.refinery.model.Reads;
import dev.refinery.model.Spelling;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads {@code consumers}. */
final class ConsumerReader {
  private static final List<String> LAYERS = List.of("raw", "audit");

  /** A table in a folder or a database that several consumers could name. */
  private record Target(String store, String table) {}

  private final Path folder;
  private final Names phaseOneTables;
  private final Problems problems;
  private final Map<Target, String> writers = new HashMap<>();

  ConsumerReader(Path folder, Names phaseOneTables, Problems problems) {
    this.folder = folder;
    this.phaseOneTables = phaseOneTables;
    this.problems = problems;
  }

  /** The chosen profile's {@code to} replaces that of each consumer which it names. */
  List<Consumer> read(List<Setting> entries, List<Setting> profiles, @Nullable String chosen) {
    List<String> known = entries.stream().map(Setting::name).toList();
    Map<String, Setting> replaced = new HashMap<>();
    for (Setting profile : profiles) {
      for (Setting to : profile.entry("to").map(Setting::entries).orElse(List.of())) {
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
                .map(new DestinationReader(folder)::read)
                .orElse(List.of(new DestinationSpec.Iceberg())),
            new TableReader(folder, "consumers/" + name).read(tables, phaseOneTables.nested()),
            section.get("every").flatMap(Setting::duration).orElse(Duration.ZERO),
            section
                .get("reads")
                .map(reads -> new Reads(reads.placeWithNames(), reads.texts()))
                .orElse(null));
    if (!section.isSound("to")) {
      entry.doubt(consumer.describeDestinations());
    }
    for (DestinationSpec destination : consumer.destinations()) {
      consumer.tables().forEach(table -> check(name, destination, table));
    }
    return consumer;
  }

  private void check(String consumer, DestinationSpec destination, DerivedTable table) {
    if (destination instanceof DestinationSpec.Files files) {
      claim(folder.resolve(files.path()).normalize().toString(), "path", consumer, table);
    } else if (destination instanceof DestinationSpec.Jdbc jdbc) {
      if (table.key().isEmpty()) {
        problems.add(
            table.place(),
            "table \"" + table.name() + "\" needs a \"key\", by which jdbc updates its rows.");
      }
      if (jdbc.url() != null) {
        claim(jdbc.url() + " " + jdbc.schema(), "schema", consumer, table);
      }
    } else if (destination instanceof DestinationSpec.Redis && table.key().isEmpty()) {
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
}
