package dev.refinery.bench.parts;

import dev.refinery.bench.kafka.Feed;
import dev.refinery.bench.lake.RefineryCatalog;
import dev.refinery.bench.process.Command;
import dev.refinery.bench.workload.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A copy of the benchmark's Refinery project that reads one feed. */
final class Project {
  private static final String DEFINITION = "refinery.yaml";

  private final Settings settings;
  private final Path folder;
  private final Feed feed;
  private List<Output> consumerTables = List.of();

  Project(Settings settings, String name, Feed feed) throws IOException {
    this.settings = settings;
    this.folder = settings.work().resolve(name);
    this.feed = feed;
    copy(DEFINITION);
    copy("tables/sales.sql");
  }

  Feed feed() {
    return feed;
  }

  List<Output> consumerTables() {
    return consumerTables;
  }

  /** Gives the project the consumers that write these tables. */
  void addConsumers(List<Output> tables) throws IOException {
    Path definition = folder.resolve(DEFINITION);
    StringBuilder yaml = new StringBuilder(Files.readString(definition)).append("\nconsumers:\n");
    for (Output table : tables) {
      String consumer = table.consumer().orElseThrow();
      copy("consumers/" + consumer + "/" + table.tableName() + ".sql");
      yaml.append(
          "  %s: {tables: {%s: {key: %s}}}\n".formatted(consumer, table.tableName(), table.key()));
    }
    Files.writeString(definition, yaml);
    consumerTables = tables;
  }

  Command command(String... arguments) {
    return launcher().command(arguments);
  }

  Following follow(Duration commitEvery, Duration timeout) throws IOException {
    return new Following(
        launcher(),
        consumerTables.stream().map(table -> table.consumer().orElseThrow()).toList(),
        commitEvery,
        timeout);
  }

  private Launcher launcher() {
    return new Launcher(settings.launcher(), folder, feed.topics());
  }

  RefineryCatalog catalog() {
    return new RefineryCatalog(folder);
  }

  /** Throws unless every table is right for all that the feed has sent. */
  void check() {
    List<Output> tables = new ArrayList<>(Output.PHASE_ONE);
    tables.addAll(consumerTables);
    try (RefineryCatalog catalog = catalog()) {
      catalog.lake().check(feed.workload().expected(), tables);
    }
  }

  private void copy(String file) throws IOException {
    Path target = folder.resolve(file);
    Files.createDirectories(target.getParent());
    Files.copy(settings.home().resolve("project").resolve(file), target);
  }
}
