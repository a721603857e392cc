package dev.refinery.lake.view;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Place;
import dev.refinery.model.RefineryException;
import dev.refinery.model.stored.TableProperty;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.view.SQLViewRepresentation;
import org.apache.iceberg.view.View;
import org.apache.iceberg.view.ViewBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The Iceberg views that stand for tables' versions.
 *
 * <p>A view and its table cannot change in one transaction. So a view also lists its statements,
 * each with the first commit of its table that it is for, and a new one is listed before the job
 * starts. Whoever reads a given snapshot finds the statement for it, wherever a run has died.
 */
public final class Views {
  public static final String FLINK = "flink";

  private static final int STATEMENTS_MAX = 10;

  /**
   * What a view should be.
   *
   * @param table in the view's namespace
   * @param queries by dialect. An engine that does not find its own may run the first.
   */
  public record Definition(
      TableName name,
      String table,
      RowType columns,
      Map<String, String> queries,
      Map<String, String> properties) {}

  /** A view's Flink SQL for one snapshot of its table. */
  public record Stated(TableName name, String table, String sql) {}

  private record Statement(long since, String sql) {}

  private final Lake lake;
  private final @Nullable ViewCatalog catalog;

  public Views(Lake lake) {
    this.lake = lake;
    catalog = lake.viewCatalog();
  }

  /** Refuses a name that the catalog could not give to a view of ours. */
  public void requireRoom(Place place, TableName name) {
    if (list(name.namespace()).isEmpty()) {
      throw RefineryException.invalid(
          place,
          ("version %s is an Iceberg view, and the profile's catalog has none. Use a REST catalog,"
                  + " or a JDBC one with jdbc.schema-version: V1.")
              .formatted(name.name()));
    }
    if (lake.find(name).isPresent() || find(name).filter(view -> !isOurs(view)).isPresent()) {
      throw RefineryException.invalid(
          place,
          ("version %s needs its name, but the catalog has another table or view called %s. Drop"
                  + " that, or give the version another number.")
              .formatted(name.name(), name));
    }
  }

  public Optional<String> property(TableName name, TableProperty property) {
    return find(name).flatMap(view -> property.in(view.properties()));
  }

  public boolean has(Definition wanted) {
    return find(wanted.name())
        .filter(view -> view.properties().entrySet().containsAll(wanted.properties().entrySet()))
        .filter(view -> queries(view).equals(wanted.queries()))
        .isPresent();
  }

  /** Lists the statement for commits from {@code since} on. Other engines see no change yet. */
  public void announce(Definition next, long since) {
    View view = find(next.name()).orElse(null);
    if (view != null) {
      String statements = statementsWith(statements(view), next, since);
      if (!statements.equals(view.properties().get(TableProperty.VIEW_STATEMENTS.key()))) {
        view.updateProperties().set(TableProperty.VIEW_STATEMENTS.key(), statements).commit();
      }
    }
  }

  /** Creates or replaces a view, whose table has had its shape from the commit {@code since} on. */
  public void put(Definition next, long since) {
    List<Statement> earlier = find(next.name()).map(Views::statements).orElse(List.of());
    // No default catalog: Spark then looks in the view's own, whatever its user has called that.
    ViewBuilder builder =
        requireNonNull(catalog)
            .buildView(next.name().identifier())
            .withDefaultNamespace(Namespace.of(next.name().namespace()))
            .withSchema(Layout.unpartitioned(next.columns()).schema())
            .withProperties(next.properties())
            .withProperty(TableProperty.VIEW_TABLE.key(), next.table())
            .withProperty(
                TableProperty.VIEW_STATEMENTS.key(), statementsWith(earlier, next, since));
    next.queries().forEach(builder::withQuery);
    builder.createOrReplace();
  }

  /** Drops a namespace's other views of ours, and returns their names. */
  public List<TableName> keepOnly(String namespace, Set<String> names) {
    List<TableName> dropped = others(namespace, names);
    dropped.forEach(name -> requireNonNull(catalog).dropView(name.identifier()));
    return dropped;
  }

  /** A namespace's views of ours that do not have these names. */
  public List<TableName> others(String namespace, Set<String> names) {
    return list(namespace).orElse(List.of()).stream()
        .filter(name -> !names.contains(name.name()))
        .filter(name -> find(name).filter(Views::isOurs).isPresent())
        .toList();
  }

  /** The views of these tables, as they were stated for these snapshots. */
  public List<Stated> of(Collection<TableSnapshot> tables) {
    Map<TableName, TableSnapshot> byName = Maps.uniqueIndex(tables, TableSnapshot::name);
    return tables.stream()
        .map(table -> table.name().namespace())
        .distinct()
        .flatMap(namespace -> list(namespace).orElse(List.of()).stream())
        .flatMap(name -> find(name).flatMap(view -> stated(name, view, byName)).stream())
        .toList();
  }

  private static Optional<Stated> stated(
      TableName name, View view, Map<TableName, TableSnapshot> tables) {
    TableSnapshot table =
        tables.get(
            new TableName(
                name.namespace(), TableProperty.VIEW_TABLE.in(view.properties()).orElse("")));
    if (table == null) {
      return Optional.empty();
    }
    long commit =
        Stamp.of(table.snapshot())
            .or(() -> Stamp.newest(table.table()))
            .map(Stamp::commit)
            .orElse(0L);
    return Streams.findLast(statements(view).stream().filter(each -> each.since() <= commit))
        .map(statement -> new Stated(name, table.name().name(), statement.sql()));
  }

  private static String statementsWith(List<Statement> earlier, Definition next, long since) {
    String sql = requireNonNull(next.queries().get(FLINK));
    List<Statement> all = new ArrayList<>(earlier);
    all.removeIf(statement -> statement.since() >= since);
    if (all.isEmpty() || !all.get(all.size() - 1).sql().equals(sql)) {
      all.add(new Statement(since, sql));
    }
    return Json.write(all.subList(Math.max(0, all.size() - STATEMENTS_MAX), all.size()));
  }

  private static List<Statement> statements(View view) {
    return List.of(
        Json.read(
            view.properties().getOrDefault(TableProperty.VIEW_STATEMENTS.key(), "[]"),
            Statement[].class));
  }

  private static Map<String, String> queries(View view) {
    return Streams.stream(
            Iterables.filter(view.currentVersion().representations(), SQLViewRepresentation.class))
        .collect(Collectors.toMap(SQLViewRepresentation::dialect, SQLViewRepresentation::sql));
  }

  private static boolean isOurs(View view) {
    return TableProperty.VIEW_TABLE.isIn(view.properties());
  }

  private Optional<View> find(TableName name) {
    try {
      return Optional.ofNullable(catalog).map(views -> views.loadView(name.identifier()));
    } catch (NoSuchViewException | UnsupportedOperationException e) {
      return Optional.empty();
    }
  }

  /** Empty for a catalog without views. */
  private Optional<List<TableName>> list(String namespace) {
    try {
      return Optional.ofNullable(catalog)
          .map(views -> views.listViews(Namespace.of(namespace)))
          .map(names -> names.stream().map(view -> new TableName(namespace, view.name())).toList());
    } catch (NoSuchNamespaceException e) {
      return Optional.of(List.of());
    } catch (UnsupportedOperationException e) {
      return Optional.empty();
    }
  }
}
