package dev.refinery.batch.query;

import com.google.common.collect.Sets;
import dev.refinery.lake.TableName;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.model.Reference;
import dev.refinery.model.Source;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.sql.frontend.Outline;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The part of a project that a query may depend on. It goes by the parser, as it must be known
 * before anything can be planned.
 */
final class NeededTables {
  private final Project project;
  private final Set<TableName> queried;
  private final Set<Source> sources = new HashSet<>();
  private final Set<DerivedTable> tables = new HashSet<>();
  private final Set<String> used = new HashSet<>();

  private NeededTables(Project project, Set<TableName> queried) {
    this.project = project;
    this.queried = queried;
  }

  /** The tables that a query names, and all that those read. */
  static NeededTables of(Project project, Set<TableName> queried) {
    NeededTables needed = new NeededTables(project, queried);
    String name = project.name();
    boolean rejects = queried.contains(TableName.rejects(name));
    boolean orphans = queried.contains(TableName.orphans(name));
    Set<String> inPhaseOne = needed.queriedIn(name);
    inPhaseOne.addAll(needed.queriedIn(TableName.rawNamespace(name)));
    project.sources().stream()
        .filter(source -> rejects || (orphans && !source.references().isEmpty()))
        .forEach(source -> inPhaseOne.add(source.name()));
    inPhaseOne.addAll(audited(project.tables(), rejects, orphans));
    needed.add(inPhaseOne, List.of());
    for (Consumer consumer : project.consumers()) {
      needed.add(
          audited(
              consumer.tables(),
              queried.contains(TableName.rejects(name, consumer.name())),
              queried.contains(TableName.orphans(name, consumer.name()))),
          consumer.definitions());
      needed.add(
          needed.queriedIn(TableName.consumerNamespace(name, consumer.name())),
          consumer.definitions());
    }
    return needed;
  }

  /** The project with just those. */
  Project project() {
    return project.only(sources::contains, tables::contains);
  }

  /** Whether the query may depend on this table of that project's graph. */
  boolean needs(TableNode table) {
    if (table instanceof TableNode.Rejected || table instanceof TableNode.Orphans) {
      return queried.contains(table.name());
    }
    return !(table instanceof TableNode.History) || used.contains(table.name().name());
  }

  private Set<String> queriedIn(String namespace) {
    return queried.stream()
        .filter(table -> table.namespace().equals(namespace))
        .map(TableName::name)
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** The tables that can have rows in these audit tables. */
  private static Set<String> audited(List<DerivedTable> tables, boolean rejects, boolean orphans) {
    return tables.stream()
        .filter(it -> (rejects && !it.rules().isEmpty()) || (orphans && !it.references().isEmpty()))
        .map(DerivedTable::name)
        .collect(Collectors.toSet());
  }

  /** {@code own} are the tables of the consumer in whose SQL the names stand. */
  private void add(Set<String> names, List<DerivedTable> own) {
    used.addAll(names);
    for (Source source : project.sources()) {
      if (source.tableNames().stream().anyMatch(names::contains) && sources.add(source)) {
        add(parents(source.references()), List.of());
      }
    }
    project.definitions().forEach(table -> addIfNamed(table, names, List.of()));
    own.forEach(table -> addIfNamed(table, names, own));
  }

  private void addIfNamed(DerivedTable table, Set<String> names, List<DerivedTable> own) {
    if (names.stream().anyMatch(table::gives) && tables.add(table)) {
      add(
          Sets.union(Outline.of(table.sql().text()).tableNames(), parents(table.references())),
          own);
    }
  }

  private static Set<String> parents(List<Reference> references) {
    return references.stream().map(Reference::parent).collect(Collectors.toSet());
  }
}
