package dev.refinery.workspace;

import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.TableProperty;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Refinery has stored for a table, source or consumer that the project no longer has.
 *
 * @param qualified a table's full name, a source's raw table, or a consumer's namespace
 * @param consumer the one that it is or belongs to; null in phase 1
 * @param tables those that go with it. It is found by the last, so that one must go last.
 */
public record Leftover(
    Kind kind, String name, String qualified, @Nullable String consumer, List<TableName> tables) {
  private static final String HISTORY = "_history";

  public enum Kind {
    TABLE,
    SOURCE,
    CONSUMER
  }

  public TableName lastTable() {
    return tables.get(tables.size() - 1);
  }

  /** Whether a user may call it so. */
  public boolean answersTo(String spelling) {
    return spelling.equals(name)
        || spelling.equals(qualified)
        || (kind == Kind.TABLE && consumer != null && spelling.equals(consumer + "." + name));
  }

  /** In the order of sources, tables and consumers. */
  public static List<Leftover> in(Project project, Lake lake) {
    String name = project.name();
    Set<String> taken = new HashSet<>();
    project.sources().forEach(source -> taken.addAll(source.tableNames()));
    project.tables().forEach(table -> taken.add(table.name()));
    List<Leftover> found = new ArrayList<>();
    OwnTables own = new OwnTables(lake, TableName.commits(name));
    Set<String> sources = Set.copyOf(project.sources().stream().map(Source::name).toList());
    for (TableName raw : own.in(TableName.rawNamespace(name), sources)) {
      String source = raw.name();
      List<TableName> tables = new ArrayList<>();
      Stream.of(source + HISTORY, source)
          .filter(taken::add)
          .forEach(table -> tables.add(TableName.phaseOne(name, table)));
      tables.addAll(
          List.of(TableName.historyEvents(name, source), TableName.tombstones(name, source), raw));
      found.add(new Leftover(Kind.SOURCE, source, raw.toString(), null, own.among(tables)));
    }
    for (TableName table : own.in(name, taken)) {
      Stream<TableName> events =
          sources.stream()
              .filter(source -> table.name().equals(source + HISTORY))
              .map(source -> TableName.historyEvents(name, source));
      found.add(table(table, null, own.among(Stream.concat(events, Stream.of(table)).toList())));
    }
    TableName anyLog = TableName.commits(name, "");
    for (TableName log : lake.list(anyLog.namespace())) {
      if (log.name().startsWith(anyLog.name())) {
        found.addAll(ofConsumer(project, lake, log.name().substring(anyLog.name().length())));
      }
    }
    return found;
  }

  private static List<Leftover> ofConsumer(Project project, Lake lake, String consumer) {
    String name = project.name();
    String namespace = TableName.consumerNamespace(name, consumer);
    TableName log = TableName.commits(name, consumer);
    OwnTables own = new OwnTables(lake, log);
    Optional<Consumer> present =
        project.consumers().stream().filter(each -> each.name().equals(consumer)).findFirst();
    if (present.isPresent()) {
      Set<String> taken =
          Set.copyOf(present.get().tables().stream().map(DerivedTable::name).toList());
      return own.in(namespace, taken).stream()
          .map(table -> table(table, consumer, List.of(table)))
          .toList();
    } else if (!TableProperty.OWNER.isIn(lake.load(log).properties())) {
      return List.of();
    }
    List<TableName> tables = new ArrayList<>(own.in(namespace, Set.of()));
    tables.addAll(
        own.among(List.of(TableName.rejects(name, consumer), TableName.orphans(name, consumer))));
    tables.add(log);
    return List.of(new Leftover(Kind.CONSUMER, consumer, namespace, consumer, tables));
  }

  private static Leftover table(
      TableName table, @Nullable String consumer, List<TableName> tables) {
    return new Leftover(Kind.TABLE, table.name(), table.toString(), consumer, tables);
  }
}
