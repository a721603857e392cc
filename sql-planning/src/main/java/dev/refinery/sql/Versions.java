package dev.refinery.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.model.Problems;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Version;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.plan.VersionPlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.session.SqlSession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/** The versions that one job's SQL can read, and those of its own tables. */
final class Versions {
  private record Declared(VersionPlan plan, Input table) {}

  private final SqlSession session;
  private final UserFunctions functions;
  private final Problems problems;
  private final Function<String, Optional<String>> promises;
  private final Map<String, Declared> readable = new LinkedHashMap<>();
  private final Map<String, TablePlan> tables = new HashMap<>();
  private final List<VersionPlan> planned = new ArrayList<>();

  Versions(
      SqlSession session,
      UserFunctions functions,
      Function<String, Optional<String>> promises,
      Problems problems) {
    this.problems = problems;
    this.session = session;
    this.functions = functions;
    this.promises = promises;
  }

  /** Declares phase 1's versions over its inputs. */
  void adopt(PlannedTables phaseOne, List<Input> inputs) {
    phaseOne.ready().forEach(table -> tables.put(table.name(), table));
    Map<String, Input> byName = Maps.uniqueIndex(inputs, Input::name);
    for (VersionPlan version : phaseOne.versions()) {
      declare(version, requireNonNull(byName.get(version.definition().table())));
    }
  }

  private void declare(VersionPlan version, Input table) {
    session.declare(version.view(table.namespace()), table);
    readable.put(version.name(), new Declared(version, table));
  }

  /** Plans and declares a table's versions. {@code waits} is told of those that have to wait. */
  void plan(TablePlan table, Input input, Consumer<Waiting> waits) {
    tables.put(table.name(), table);
    for (Version version : table.definition().versions()) {
      Map<String, String> sources = new TreeMap<>();
      addSources(table, sources, new HashSet<>());
      Optional<VersionContract> promise =
          promises.apply(version.name()).map(VersionContract::parse);
      try {
        new VersionPlanner(session, functions, version, input, promise)
            .plan(sources, waits)
            .ifPresent(
                plan -> {
                  planned.add(plan);
                  declare(plan, input);
                });
      } catch (RefineryException e) {
        problems.add(e);
        waits.accept(Waiting.forMistake(version.name()));
      }
    }
  }

  /** The names of the derived tables so far, phase 1's too. */
  Set<String> tableNames() {
    return tables.keySet();
  }

  List<VersionPlan> planned() {
    return List.copyOf(planned);
  }

  List<VersionPlan> among(Set<String> names) {
    return readable.values().stream()
        .map(Declared::plan)
        .filter(plan -> names.contains(plan.name()))
        .toList();
  }

  /** The versions as SQL sees them. */
  Stream<Input> inputs() {
    return readable.values().stream()
        .map(
            each -> {
              Input view =
                  Input.of(each.table().namespace(), each.plan().name(), each.plan().columns());
              return each.table().provisional() ? view.asProvisional() : view;
            });
  }

  private void addSources(TablePlan table, Map<String, String> types, Set<String> visited) {
    table
        .reads()
        .forEach(
            (name, columns) -> {
              TablePlan parent = tables.get(name);
              if (parent == null) {
                for (RowType.RowField column : columns.getFields()) {
                  types.put(name + "." + column.getName(), column.getType().asSummaryString());
                }
              } else if (visited.add(name)) {
                addSources(parent, types, visited);
              }
            });
  }
}
