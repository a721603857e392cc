package dev.refinery.model.yaml;

import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.Reference;
import dev.refinery.model.Source;
import dev.refinery.model.Spelling;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The tables that a job's references may name, with their keys. */
final class Parents {
  /** A key is absent where only its database can tell. */
  private final Map<String, Optional<List<String>>> keys = new LinkedHashMap<>();

  private final Set<String> views = new HashSet<>();
  private final Problems problems;

  private Parents(List<Source> sources, List<DerivedTable> tables, Problems problems) {
    this.problems = problems;
    for (Source source : sources) {
      keys.put(
          source.name(),
          Optional.of(source.key()).filter(key -> source.keyed() || source.postgres() == null));
    }
    for (DerivedTable table : tables) {
      if (table.view()) {
        views.add(table.name());
      } else {
        keys.put(table.name(), Optional.of(table.key()));
      }
    }
  }

  /** Reports all that is wrong with a project's references, short of their columns. */
  static void check(Project project, Problems problems) {
    Parents phaseOne = new Parents(project.sources(), project.definitions(), problems);
    project.sources().forEach(phaseOne::check);
    project.tables().forEach(phaseOne::check);
    for (Consumer consumer : project.consumers()) {
      List<DerivedTable> tables = new ArrayList<>(project.definitions());
      tables.addAll(consumer.definitions());
      consumer.tables().forEach(new Parents(project.sources(), tables, problems)::check);
    }
  }

  private void check(Source source) {
    for (Reference reference : source.references()) {
      check(source.name(), reference);
      if (reference.hold()) {
        problems.add(
            reference.place(),
            "a source cannot \"hold\" rows, as its table is where they wait. Put the reference with \"hold\" on a table that selects from %s."
                .formatted(source.name()));
      }
    }
  }

  private void check(DerivedTable table) {
    for (Reference reference : table.references()) {
      check(table.name(), reference);
      if (reference.hold() && reference.parent().equals(table.name())) {
        problems.doubt(table.name());
        problems.add(
            reference.place(),
            "%s cannot \"hold\" rows for a parent in itself. Refer to the table that its SQL reads, or drop \"hold\"."
                .formatted(table.name()));
      }
    }
  }

  private void check(String child, Reference reference) {
    Optional<List<String>> key = keys.get(reference.parent());
    if (problems.inDoubt(reference.parent())) {
      problems.doubt(reference.describe(child));
    } else if (views.contains(reference.parent())) {
      problems.doubt(reference.describe(child));
      problems.add(
          reference.place().of("to").of(reference.parent()),
          "%s refers to the view %s, which has no stored keys. Refer to a source or a stored table."
              .formatted(child, reference.parent()));
    } else if (key == null) {
      String nearest = Spelling.didYouMean(reference.parent(), keys.keySet());
      problems.doubt(reference.describe(child));
      problems.add(
          reference.place().of("to").of(reference.parent()),
          "%s refers to \"%s\", which is not a source or a table that it may read.%s"
              .formatted(
                  child,
                  reference.parent(),
                  nearest.isEmpty() ? " Name one that has a key." : nearest));
    } else {
      key.flatMap(columns -> reference.misfit(child, columns))
          .ifPresent(misfit -> problems.add(reference.place(), misfit));
    }
  }
}
