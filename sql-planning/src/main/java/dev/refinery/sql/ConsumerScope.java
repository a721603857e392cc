package dev.refinery.sql;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Reads;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What a consumer may read, and what it is told when it cannot. */
final class ConsumerScope {
  private final Consumer consumer;
  private final Set<String> shared = new LinkedHashSet<>();

  /** The lists hold all of phase 1. */
  ConsumerScope(
      Consumer consumer, List<Input> inputs, List<Waiting> waiting, List<VersionPlan> versions) {
    this.consumer = consumer;
    inputs.forEach(input -> shared.add(input.name()));
    waiting.forEach(table -> shared.add(table.table()));
    versions.forEach(version -> shared.add(version.name()));
    Reads reads = consumer.reads();
    if (reads != null) {
      reads.names().forEach(name -> requireKnown(reads.place(), name));
    }
  }

  private void requireKnown(Place place, String name) {
    if (!shared.contains(name) && consumer.tables().stream().noneMatch(own -> own.gives(name))) {
      throw RefineryException.invalid(
          place,
          ("consumer %s reads \"%s\", which is no source, table or version of the project.%s Put it"
                  + " back, or take it out of the consumer's `reads` and its SQL.")
              .formatted(consumer.name(), name, Spelling.didYouMean(name, shared)));
    }
  }

  boolean mayRead(String name) {
    Reads reads = consumer.reads();
    return reads == null || reads.names().contains(name);
  }

  /** Refuses SQL whose error is that it names a table which was kept from it. */
  void requireAllowed(DerivedTable table, SqlError error) {
    String name = error.missingTable().orElse("");
    if (shared.contains(name) && !mayRead(name)) {
      Reads reads = requireNonNull(consumer.reads());
      throw RefineryException.invalid(
          error.place(table.sql()),
          ("table %s of consumer %s may not read %s: the consumer's `reads` (%s) is %s. Read only"
                  + " those, or add it there.")
              .formatted(table.name(), consumer.name(), name, reads.place(), reads.names()));
    }
  }

  /** For a table whose SQL has run as it is, so that the change lies in what it reads. */
  RefineryException broken(Place place, DerivedTable table, String problem) {
    return RefineryException.invalid(
        place,
        ("this would break consumer %s, whose table %s could not be planned any more: %s Keep what"
                + " it reads as it was, or change the consumer too. A version shields its readers"
                + " from changes to its table.")
            .formatted(consumer.name(), table.name(), problem));
  }

  String describe(DerivedTable table) {
    return "table %s of consumer %s".formatted(table.name(), consumer.name());
  }
}
