package dev.refinery.runtime.graph;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Ancestry;
import dev.refinery.runtime.job.Part;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.VersionPlan;
import dev.refinery.sql.schema.Waiting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The tables of one job: phase 1, or a consumer. {@link StreamEvaluator} keeps them up to date, and
 * {@code BatchEvaluator} works them out in one go.
 *
 * @param namespace of its tables, but for the audit tables
 * @param tables those that SQL can read, each after the ones that it reads
 * @param waiting the tables that have no node, as they lack columns
 */
public record TableGraph(
    String project,
    String namespace,
    TableName log,
    UserFunctions functions,
    List<TableNode> tables,
    TableNode.Rejected rejects,
    TableNode.Orphans orphans,
    List<VersionPlan> versions,
    List<Waiting> waiting) {

  public List<TableNode.Derived> derived() {
    return ImmutableList.copyOf(Iterables.filter(tables, TableNode.Derived.class));
  }

  /** Whether some table's SQL has CURRENT_DATE. */
  public boolean followsDate() {
    return derived().stream().anyMatch(TableNode.Derived::followsDate);
  }

  /** The tables of phase 1 that it reads, each with the columns that it uses. */
  public Map<TableName, Set<String>> upstream() {
    Map<TableName, Set<String>> columns = new LinkedHashMap<>();
    Iterables.filter(tables, TableNode.Upstream.class)
        .forEach(table -> columns.put(table.name(), table.columns()));
    return columns;
  }

  /** All that the job writes and SQL can query, in an order in which they can be worked out. */
  public List<TableNode.Written> written() {
    return ImmutableList.<TableNode.Written>builder()
        .addAll(Iterables.filter(tables, TableNode.Written.class))
        .add(rejects, orphans)
        .build();
  }

  /**
   * What its derived tables and its orphans are made from. Rejects are left out: they must keep up
   * with the raw layer, whatever is paused.
   */
  Map<TableName, Ancestry> ancestries(Function<TableName, Set<String>> sourcesOfUpstream) {
    Map<String, Ancestry> ofReaders = new HashMap<>();
    Map<TableName, Ancestry> ancestries = new HashMap<>();
    for (TableNode node : tables) {
      Ancestry own;
      if (node instanceof TableNode.Current table) {
        own = Ancestry.ofSource(table.source());
      } else if (node instanceof TableNode.History table) {
        own = Ancestry.ofSource(table.source());
      } else if (node instanceof TableNode.Upstream) {
        own = new Ancestry(sourcesOfUpstream.apply(node.name()), Set.of());
      } else {
        own = Ancestry.of(Maps.filterKeys(ofReaders, node.reads()::contains).values());
        ancestries.put(node.name(), own);
      }
      ofReaders.put(
          node.name().name(),
          Ancestry.of(List.of(own, new Ancestry(Set.of(), Set.of(node.name())))));
    }
    ancestries.put(
        orphans.name(),
        new Ancestry(
            Set.of(),
            Ancestry.of(Maps.filterKeys(ofReaders, orphans.reads()::contains).values()).tables()));
    return ancestries;
  }

  /**
   * Those of its SQL and its audit tables.
   *
   * @param field tells a column of another job's table from one that has replaced it
   */
  public List<Part> parts(BiFunction<TableName, String, String> field) {
    Map<String, String> partOf = new HashMap<>();
    Map<String, TableName> upstream = Maps.uniqueIndex(upstream().keySet(), TableName::name);
    Iterables.filter(tables, TableNode.Written.class)
        .forEach(table -> partOf.put(table.name().name(), table.part()));
    Function<TableNode, Set<String>> read =
        table -> new HashSet<>(Maps.filterKeys(partOf, table.reads()::contains).values());
    Function<Multimap<String, String>, List<String>> fields =
        columns ->
            columns.entries().stream()
                .flatMap(
                    column ->
                        Stream.ofNullable(upstream.get(column.getKey()))
                            .map(table -> field.apply(table, column.getValue())))
                .sorted()
                .toList();
    List<Part> parts = new ArrayList<>();
    Set<String> dated = new HashSet<>();
    for (TableNode.Derived table : derived()) {
      Set<String> needs = read.apply(table);
      // Neither the date nor the rows that a table holds back are stored, so neither can be seeded.
      if (table.followsDate()) {
        needs.add(Part.DATE);
        dated.add(table.part());
      }
      if (orphans.holding().contains(table)) {
        needs.add(Part.ORPHANS);
      }
      Multimap<String, String> columns = HashMultimap.create();
      table.plan().reads().forEach((name, type) -> columns.putAll(name, type.getFieldNames()));
      parts.add(
          new Part(
              table.part(),
              table.plan().fingerprint() + fields.apply(columns),
              List.of(table.name()),
              needs));
    }
    if (!dated.isEmpty()) {
      parts.add(new Part(Part.DATE, "", List.of(), dated));
    }
    parts.add(
        new Part(
            Part.ORPHANS,
            orphans.links().toString() + fields.apply(Link.columnsOf(orphans.links())),
            List.of(orphans.name()),
            read.apply(orphans)));
    // Without a writer, no one can take a source's rejects back.
    Set<String> appending =
        rejects.isAppended()
            ? new TreeSet<>(Lists.transform(rejects.sources(), Part::ofSource))
            : Set.of();
    parts.add(new Part(Part.REJECTS, appending.toString(), List.of(rejects.name()), appending));
    return parts;
  }

  /** All that decides what the state of its SQL, rules and references means. */
  public List<String> definition() {
    return Stream.concat(
            derived().stream().map(table -> table.plan().fingerprint()),
            orphans.links().stream().map(Link::toString))
        .toList();
  }
}
