package dev.refinery.batch.query;

import com.google.common.collect.Sets;
import dev.refinery.lake.TableName;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.model.Reference;
import dev.refinery.model.Source;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.sql.text.SqlWords;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The part of a project that a query may depend on. It goes by the names in SQL texts, as it must
 * be known before anything can be planned; a column that is named like a table only adds work.
 */
final class NeededTables {
  private final Project project;
  private final Set<String> words;
  private final Set<Source> sources = new HashSet<>();
  private final Set<DerivedTable> tables = new HashSet<>();
  private final Set<String> used = new HashSet<>();

  private NeededTables(Project project, Set<String> words) {
    this.project = project;
    this.words = words;
  }

  /** The tables that {@code words} name, and all that those read. */
  static NeededTables of(Project project, Set<String> words) {
    NeededTables needed = new NeededTables(project, words);
    String name = project.name();
    boolean rejects = names(words, TableName.rejects(name));
    boolean orphans = names(words, TableName.orphans(name));
    Set<String> inPhaseOne = new HashSet<>(words);
    project.sources().stream()
        .filter(source -> rejects || (orphans && !source.references().isEmpty()))
        .forEach(source -> inPhaseOne.add(source.name()));
    inPhaseOne.addAll(audited(project.tables(), rejects, orphans));
    needed.add(inPhaseOne, List.of());
    for (Consumer consumer : project.consumers()) {
      needed.add(
          audited(
              consumer.tables(),
              names(words, TableName.rejects(name, consumer.name())),
              names(words, TableName.orphans(name, consumer.name()))),
          consumer.tables());
      if (words.contains(TableName.consumerNamespace(name, consumer.name()))) {
        needed.add(words, consumer.tables());
      }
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
      return names(words, table.name());
    }
    return !(table instanceof TableNode.History) || used.contains(table.name().name());
  }

  static boolean names(Set<String> words, TableName table) {
    return words.contains(table.namespace()) && words.contains(table.name());
  }

  /** The tables that can have rows in these audit tables. */
  private static Set<String> audited(List<DerivedTable> tables, boolean rejects, boolean orphans) {
    return tables.stream()
        .filter(it -> (rejects && !it.rules().isEmpty()) || (orphans && !it.references().isEmpty()))
        .map(DerivedTable::name)
        .collect(Collectors.toSet());
  }

  /** {@code own} are the tables of the consumer in whose SQL the words stand. */
  private void add(Set<String> words, List<DerivedTable> own) {
    used.addAll(words);
    for (Source source : project.sources()) {
      if (source.tableNames().stream().anyMatch(words::contains) && sources.add(source)) {
        add(parents(source.references()), List.of());
      }
    }
    project.tables().forEach(table -> addIfNamed(table, words, List.of()));
    own.forEach(table -> addIfNamed(table, words, own));
  }

  private void addIfNamed(DerivedTable table, Set<String> words, List<DerivedTable> own) {
    if (words.stream().anyMatch(table::gives) && tables.add(table)) {
      add(Sets.union(SqlWords.names(table.sql().text()), parents(table.references())), own);
    }
  }

  private static Set<String> parents(List<Reference> references) {
    return references.stream().map(Reference::parent).collect(Collectors.toSet());
  }
}
