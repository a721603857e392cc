package dev.refinery.model.yaml;

import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Place;
import dev.refinery.model.Problems;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the tables that have a topic: by {@code publish}, or by their consumer's destination. */
final class PublishReader {
  static final String KEY = "publish";

  private final Problems problems;
  private final Set<String> published = new LinkedHashSet<>();

  /** Whose each topic is. */
  private final Map<String, String> users = new HashMap<>();

  PublishReader(Problems problems) {
    this.problems = problems;
  }

  /** The qualified names of the tables, which are also those of their topics. */
  Set<String> read(
      Section file,
      String project,
      List<Source> sources,
      List<DerivedTable> tables,
      List<Consumer> consumers) {
    users.put(folded(KafkaNames.ledgerTopic(project)), "lists the files that have landed");
    for (Source source : sources) {
      String user = "belongs to the source \"" + source.name() + "\"";
      users.put(folded(source.topic()), user);
      if (source.postgres() != null) {
        users.put(folded(KafkaNames.positionsTopic(project, source.name())), user);
      }
    }
    for (Source source : sources) {
      if (asks(file.entries("sources"), source.name())) {
        add(project + "." + source.name(), source.place());
      }
    }
    add(
        project,
        tables.stream().filter(table -> !table.view()).toList(),
        file.entries("tables"),
        false);
    for (Consumer consumer : consumers) {
      List<Setting> entries =
          named(file.entries("consumers"), consumer.name())
              .flatMap(entry -> entry.entry("tables"))
              .map(Setting::entries)
              .orElse(List.of());
      boolean all = consumer.destinations().contains(new DestinationSpec.Kafka());
      add(project + "_" + consumer.name(), consumer.tables(), entries, all);
    }
    return Collections.unmodifiableSet(published);
  }

  private void add(
      String namespace, List<DerivedTable> tables, List<Setting> entries, boolean all) {
    for (DerivedTable table : tables) {
      if (asks(entries, table.name()) || all) {
        if (table.key().isEmpty()) {
          problems.add(
              table.place(),
              "table \"%s\" needs a \"key\", by which its topic is compacted."
                  .formatted(table.name()));
        }
        add(namespace + "." + table.name(), table.place());
      }
    }
  }

  private void add(String topic, Place place) {
    String user = users.putIfAbsent(folded(topic), "is that of the table " + topic);
    if (user != null) {
      problems.add(
          place,
          "%s cannot be published: a topic of that name (where . and _ count as the same) %s. Rename one of the two."
              .formatted(topic, user));
    }
    published.add(topic);
  }

  private static boolean asks(List<Setting> tables, String table) {
    return named(tables, table)
        .flatMap(entry -> entry.entry(KEY))
        .flatMap(Setting::flag)
        .orElse(false);
  }

  private static Optional<Setting> named(List<Setting> entries, String name) {
    return entries.stream().filter(entry -> entry.name().equals(name)).findFirst();
  }

  /** Kafka refuses two topics whose names differ only in these characters. */
  private static String folded(String topic) {
    return topic.replace('.', '_');
  }
}
