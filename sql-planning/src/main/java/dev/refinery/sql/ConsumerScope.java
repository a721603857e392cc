package dev.refinery.sql;

import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Problems;
import dev.refinery.model.Reads;
import dev.refinery.model.Spelling;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a consumer may read, and what it is told when it cannot. */
final class ConsumerScope {
  private final Consumer consumer;
  private final Set<String> ofPhaseOne = new LinkedHashSet<>();

  /** What misspelt names under {@code reads} stand for, so that the SQL is not blamed too. */
  private final Set<String> meant = new HashSet<>();

  /** The lists hold all of phase 1. */
  ConsumerScope(
      Consumer consumer,
      List<Input> inputs,
      List<Waiting> waiting,
      PlannedTables phaseOne,
      Problems problems) {
    this.consumer = consumer;
    inputs.forEach(input -> ofPhaseOne.add(input.name()));
    waiting.forEach(table -> ofPhaseOne.add(table.table()));
    phaseOne.versions().forEach(version -> ofPhaseOne.add(version.name()));
    phaseOne.views().forEach(view -> ofPhaseOne.add(view.name()));
    Reads reads = consumer.reads();
    if (reads != null) {
      reads.names().forEach(name -> checkKnown(reads, name, problems));
    }
  }

  private void checkKnown(Reads reads, String name, Problems problems) {
    if (!ofPhaseOne.contains(name)
        && !problems.inDoubt(name)
        && consumer.definitions().stream().noneMatch(own -> own.gives(name))) {
      Optional<String> nearest = Spelling.near(name, ofPhaseOne).stream().findFirst();
      nearest.ifPresent(meant::add);
      problems.add(
          reads.place().of(name),
          ("consumer %s reads \"%s\", which is no source, table, view or version of the project.%s"
                  + " Put it back, or take it out of the consumer's `reads` and its SQL.")
              .formatted(consumer.name(), name, Spelling.offer(nearest)));
    }
  }

  /** False only for what it is kept from, of phase 1. */
  boolean mayRead(String name) {
    Reads reads = consumer.reads();
    return reads == null
        || !ofPhaseOne.contains(name)
        || reads.names().contains(name)
        || meant.contains(name);
  }

  /** Present where a name is unknown to the table's SQL because it was kept from it. */
  Optional<String> refusal(DerivedTable table, String name) {
    Reads reads = consumer.reads();
    if (reads == null || mayRead(name)) {
      return Optional.empty();
    }
    return Optional.of(
        ("table %s of consumer %s may not read %s: the consumer's `reads` (%s) is %s. Read only"
                + " those, or add it there.")
            .formatted(table.name(), consumer.name(), name, reads.place(), reads.names()));
  }

  /** For a table whose SQL has run as it is, so that the change lies in what it reads. */
  String broken(DerivedTable table, String problem) {
    return ("this would break consumer %s, whose table %s could not be planned any more: %s Keep"
            + " what it reads as it was, or change the consumer too. A version shields its"
            + " readers from changes to its table.")
        .formatted(consumer.name(), table.name(), problem);
  }

  /** As a command names one of its tables. */
  String qualify(String table) {
    return consumer.name() + "." + table;
  }

  String describe(DerivedTable table) {
    return "table %s of consumer %s".formatted(table.name(), consumer.name());
  }
}
