package dev.refinery.batch.test;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.Reference;
import dev.refinery.model.Source;
import dev.refinery.model.Spelling;
import dev.refinery.model.TestValue;
import dev.refinery.sql.frontend.Outline;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The table that a test is about.
 *
 * @param name as SQL has it
 * @param tables the derived tables that its SQL may name: phase 1's, and its consumer's
 */
record Subject(Project project, String name, List<DerivedTable> tables) {
  /** Takes a name as SQL, {@code run} or {@code consumer.table} spells it. */
  static Optional<Subject> find(Project project, TestValue.Scalar table, Problems problems) {
    ListMultimap<String, Subject> bySpelling = LinkedListMultimap.create();
    List<String> qualified = new ArrayList<>();
    for (String name : new Subject(project, "", project.definitions()).names()) {
      Subject subject = new Subject(project, name, project.definitions());
      List.of(name, project.name() + "." + name).forEach(it -> bySpelling.put(it, subject));
    }
    for (Consumer consumer : project.consumers()) {
      List<DerivedTable> all =
          Stream.concat(project.definitions().stream(), consumer.definitions().stream()).toList();
      for (String name : namesOf(consumer.definitions()).toList()) {
        String own = consumer.name() + "." + name;
        Subject subject = new Subject(project, name, all);
        List.of(name, own, project.name() + "_" + own).forEach(it -> bySpelling.put(it, subject));
        if (name.equals(table.text())) {
          qualified.add(own);
        }
      }
    }
    List<Subject> found = bySpelling.get(table.text());
    if (found.isEmpty()) {
      problems.add(
          table.place(),
          "the project has no table \"%s\".%s"
              .formatted(table.text(), Spelling.didYouMean(table.text(), bySpelling.keySet())));
    } else if (found.size() > 1) {
      problems.add(
          table.place(),
          "several tables are called \"%s\". Write %s."
              .formatted(table.text(), String.join(" or ", qualified)));
    }
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }

  private static Stream<String> namesOf(List<DerivedTable> tables) {
    return tables.stream().flatMap(DerivedTable::names);
  }

  /** All that its SQL may name. */
  List<String> names() {
    return Stream.concat(
            project.sources().stream().flatMap(source -> source.tableNames().stream()),
            namesOf(tables))
        .toList();
  }

  Subject named(String other) {
    return new Subject(project, other, tables);
  }

  /** The source of which it is the table or the history. */
  Optional<Source> source() {
    return project.sources().stream().filter(it -> it.tableNames().contains(name)).findFirst();
  }

  /** The derived table that it is, or is a version of. */
  Optional<DerivedTable> derived() {
    return tables.stream().filter(table -> table.gives(name)).findFirst();
  }

  /** Itself and the tables beneath it, down to the given ones. */
  Set<String> needs(Set<String> given) {
    Set<String> found = new LinkedHashSet<>();
    addNeeds(given, Set.copyOf(names()), found);
    return found;
  }

  private void addNeeds(Set<String> given, Set<String> known, Set<String> found) {
    DerivedTable table = derived().orElse(null);
    if (!known.contains(name) || !found.add(name) || given.contains(name) || table == null) {
      return;
    }
    Stream<String> read =
        table.name().equals(name)
            ? Stream.concat(
                Outline.of(table.sql().text()).tableNames().stream(),
                table.references().stream().filter(Reference::hold).map(Reference::parent))
            : Stream.of(table.name());
    read.forEach(other -> named(other).addNeeds(given, known, found));
  }
}
