package dev.refinery.sql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Reference;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import dev.refinery.model.Sql;
import dev.refinery.sql.integrity.Link;
import dev.refinery.sql.integrity.TableChecks;
import dev.refinery.sql.join.JoinShape;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Checks and compiles the SQL of one job. Planning touches neither Kafka nor a table. */
public final class SqlPlanner {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Set<String> WINDOWS = Set.of("TUMBLE", "HOP", "CUMULATE", "SESSION");

  private final String namespace;
  private final UserFunctions functions;
  private final Function<String, Optional<String>> fixedColumns;
  private final SqlSession session;
  private final List<TablePlan> ready = new ArrayList<>();
  private final Map<String, Waiting> waiting = new LinkedHashMap<>();
  private final Map<String, DerivedTable> unplanned = new LinkedHashMap<>();
  private final Map<String, List<Reference>> references = new LinkedHashMap<>();
  private final IntegrityPlanner integrity;
  private @Nullable RowChecks rowChecks;

  /**
   * {@code fixedColumns} gives, by a table's name, the {@link FixedColumns} that were stored for
   * it.
   */
  public SqlPlanner(
      String namespace, UserFunctions functions, Function<String, Optional<String>> fixedColumns) {
    this.functions = functions;
    this.fixedColumns = fixedColumns;
    this.namespace = namespace;
    session =
        new SqlSession(
            new StreamExecutionEnvironment(),
            namespace,
            functions,
            false,
            (space, table, columns) -> {
              throw new IllegalStateException("Planning reads no rows");
            });
    integrity = new IntegrityPlanner(this, session::input, waiting);
  }

  public void declare(Input input) {
    session.declare(input);
  }

  /** Adds the references of a declared input to those of the tables. */
  public void declare(String input, List<Reference> own) {
    references.put(input, own);
  }

  /** Makes tables that read this one wait too. */
  public void declare(Waiting table) {
    waiting.put(table.table(), table);
  }

  /** Plans tables over the declared inputs and over each other, in whatever order they come. */
  public PlannedTables plan(List<DerivedTable> tables) {
    tables.forEach(table -> unplanned.put(table.name(), table));
    for (DerivedTable table : tables) {
      if (unplanned.containsKey(table.name())) {
        plan(table, List.of());
      }
    }
    Set<String> names = tables.stream().map(DerivedTable::name).collect(Collectors.toSet());
    List<Waiting> waits = new ArrayList<>(Maps.filterKeys(waiting, names::contains).values());
    List<Link> links = new ArrayList<>();
    references.forEach((child, own) -> links.addAll(integrity.links(child, own, waits::add)));
    return new PlannedTables(List.copyOf(ready), waits, links);
  }

  /** A compiled condition, or what it waits for. */
  public sealed interface Condition {
    record Ready(RowCheck check) implements Condition {}

    record Waits(Waiting waiting, String column) implements Condition {}
  }

  /** Compiles a condition over one row of a table, which need not be declared. */
  public Condition condition(String source, RowType columns, String what, Sql condition) {
    if (rowChecks == null) {
      rowChecks = new RowChecks(session.tables());
    }
    String name = source + " " + what;
    Input input = Input.of(namespace + " conditions", name, columns);
    session.declare(input);
    String sql =
        "SELECT (%s\n) AS passed FROM %s.%s"
            .formatted(condition.text(), SqlWords.quote(input.namespace()), SqlWords.quote(name));
    try {
      Table query = session.tables().sqlQuery(sql);
      LogicalType type = SqlSession.columnsOf(query).getTypeAt(0);
      if (!type.is(LogicalTypeRoot.BOOLEAN)) {
        throw new Inexact(
            "it gives " + type.asSummaryString() + ", not TRUE or FALSE. Compare it.");
      }
      List<PlanNode> nodes = PlanNode.all(compile(query));
      new AllowList(List.of(), functions).check(nodes);
      nodes.forEach(new FunctionUse(functions)::checkCondition);
      return new Condition.Ready(
          rowChecks.compile(condition.text(), columns, functions.fingerprint(condition.text())));
    } catch (Inexact e) {
      throw RefineryException.invalid(
          condition.place(), "%s of %s cannot be used: %s".formatted(what, source, e.getMessage()));
    } catch (RuntimeException e) {
      SqlError error = SqlError.of(e);
      if (error.missingColumn().isPresent()) {
        return new Condition.Waits(
            error.waiting(source, condition.place(), columns.getFieldNames()),
            error.missingColumn().get());
      }
      throw RefineryException.invalid(
          condition.place(), "%s of %s: %s".formatted(what, source, error.explain(List.of(input))));
    }
  }

  private void plan(DerivedTable table, List<String> dependants) {
    List<String> path = Stream.concat(dependants.stream(), Stream.of(table.name())).toList();
    if (dependants.contains(table.name())) {
      boolean holds =
          path.stream().anyMatch(name -> !heldFor(requireNonNull(unplanned.get(name))).isEmpty());
      throw RefineryException.invalid(
          table.place(),
          "tables read each other in a circle: "
              + String.join(" reads ", path)
              + (holds
                  ? ". A reference with \"hold\" reads its parent; one without it does not."
                  : ""));
    }
    for (String parent : heldFor(table)) {
      Optional.ofNullable(unplanned.get(parent)).ifPresent(needed -> plan(needed, path));
    }
    // The validator names the first table that it misses, which is then planned ahead of this one.
    while (unplanned.containsKey(table.name())) {
      try {
        TablePlan plan = compileAsFixed(table).orElseGet(() -> compile(table, FixedColumns.NONE));
        session.declare(plan.asInput(namespace));
        ready.add(plan);
        references.put(table.name(), table.references());
        unplanned.remove(table.name());
      } catch (IntegrityPlanner.NotYet e) {
        declare(e.waiting);
        unplanned.remove(table.name());
      } catch (RefineryException e) {
        throw e;
      } catch (Inexact e) {
        throw inexact(table, e.getMessage());
      } catch (RuntimeException | AssertionError e) {
        SqlError error = SqlError.of(e);
        DerivedTable needed = error.missingTable().map(unplanned::get).orElse(null);
        if (needed != null) {
          plan(needed, path);
        } else {
          declare(waitingOrThrow(table, error));
          unplanned.remove(table.name());
        }
      }
    }
  }

  private static List<String> heldFor(DerivedTable table) {
    return table.references().stream().filter(Reference::hold).map(Reference::parent).toList();
  }

  private Waiting waitingOrThrow(DerivedTable table, SqlError error) {
    Optional<String> parent = error.missingTable().filter(waiting::containsKey);
    if (parent.isPresent()) {
      return Waiting.forTable(table.name(), parent.get());
    }
    String sql = table.sql().text();
    List<Input> named = namedBy(table);
    Optional<String> column = error.missingColumn();
    if (column.isPresent()
        && !SqlWords.find(sql, Set.of("UNNEST")).isEmpty()
        && named.stream().anyMatch(input -> hasElementsOfOnly(column.get(), input.columns()))) {
      return Waiting.forOnlyField(table.name(), error.place(table.sql()), column.get());
    }
    // A name that differs from a column's only in letter case can never arrive.
    if (column.isPresent()
        && named.stream().anyMatch(Input::inferred)
        && SqlError.columnsOf(named).stream()
            .noneMatch(name -> name.equalsIgnoreCase(column.get()) && !name.equals(column.get()))) {
      return error.waiting(table.name(), error.place(table.sql()), SqlError.columnsOf(named));
    }
    // Flink refuses windows itself, for want of a time attribute, which no setting here can give.
    if (error.message().matches("(?is).*(time attribute|timecol|time column|window).*")) {
      if (!SqlWords.find(sql, WINDOWS).isEmpty()) {
        throw inexact(table, AllowList.refusal("window"));
      }
    }
    if (error.message().matches("(?s).*(OVER|RANK|[Oo]ver ?[Aa]gg|[Oo]ver window).*")) {
      throw inexact(table, AllowList.refusal("over-aggregate") + " Flink says: " + error.message());
    }
    throw RefineryException.invalid(
        error.place(table.sql()),
        "table %s: %s"
            .formatted(table.name(), error.explain(column.isPresent() ? named : session.inputs())));
  }

  private static boolean hasElementsOfOnly(String field, LogicalType type) {
    return (type instanceof ArrayType array
            && array.getElementType() instanceof RowType struct
            && struct.getFieldNames().equals(List.of(field)))
        || type.getChildren().stream().anyMatch(child -> hasElementsOfOnly(field, child));
  }

  private static RefineryException inexact(DerivedTable table, @Nullable String reason) {
    return RefineryException.invalid(
        table.sql().place(), "table %s cannot be kept exact: %s".formatted(table.name(), reason));
  }

  private List<Input> namedBy(DerivedTable table) {
    Set<String> words = SqlWords.names(table.sql().text());
    return session.inputs().stream().filter(input -> words.contains(input.name())).toList();
  }

  /**
   * Empty where the fixed columns will not do any more, as when a table that it reads has lost one
   * of them, or its key names a newer one. A plan over all columns then succeeds, or says why not.
   */
  private Optional<TablePlan> compileAsFixed(DerivedTable table) {
    FixedColumns fixed =
        fixedColumns
            .apply(table.name())
            .flatMap(json -> FixedColumns.parse(json, table))
            .orElse(null);
    if (fixed == null) {
      return Optional.empty();
    }
    Set<String> needed = new HashSet<>(fixed.columns());
    table.partitionBy().forEach(field -> needed.add(field.column()));
    try {
      return Optional.of(compile(table, fixed))
          .filter(plan -> Set.copyOf(plan.columns().getFieldNames()).containsAll(needed));
    } catch (RuntimeException e) {
      if (SqlError.of(e).missingTable().isPresent()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private TablePlan compile(DerivedTable table, FixedColumns fixed) {
    session.show(fixed);
    String written = table.sql().text();
    Table query = session.tables().sqlQuery(written);
    RowType columns = StoredTypes.of(SqlSession.columnsOf(query));
    checkColumns(table, columns);
    SqlRewrites rewrites = new SqlRewrites(session.tables());
    String sql = rewrites.withEveryElement(written);
    ObjectNode plan = compile(sql.equals(written) ? query : session.tables().sqlQuery(sql));
    if (AllowList.drifts(PlanNode.all(plan))) {
      sql = rewrites.withExactSums(sql);
      plan = compile(session.tables().sqlQuery(sql));
    }
    List<PlanNode> nodes = PlanNode.all(plan);
    new AllowList(session.inputs(), functions).check(nodes);
    Map<String, RowType> reads = new TreeMap<>();
    for (PlanNode node : nodes) {
      if (node.kind().equals("table-source-scan")) {
        reads.merge(node.table(), node.columns(), SqlPlanner::union);
      }
    }
    Map<Integer, JoinShape> equiJoins = EquiJoins.of(nodes, new UniqueKeys(session.inputs()));
    PlanEdits.apply(plan, equiJoins.keySet());
    List<Input> named = namedBy(table);
    boolean mayGrow = SqlWords.selectsStar(written) && named.stream().anyMatch(Input::inferred);
    TableChecks checks = integrity.checks(table, columns, mayGrow);
    FixedColumns after = fixed.after(table, columns, named);
    integrity.addReads(checks, after, reads);
    return new TablePlan(
        table,
        sql,
        columns,
        reads,
        plan.toString(),
        equiJoins,
        after,
        functions.fingerprint(written),
        named.stream().anyMatch(Input::provisional),
        checks);
  }

  private static ObjectNode compile(Table query) {
    RowType columns = StoredTypes.of(SqlSession.columnsOf(query));
    try {
      return (ObjectNode)
          JSON.readTree(SqlSession.into(query, columns).compilePlan().asJsonString());
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void checkColumns(DerivedTable table, RowType columns) {
    List<String> names = columns.getFieldNames();
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!seen.add(name)) {
        throw RefineryException.invalid(
            table.sql().place(),
            "table %s has two columns named \"%s\", but for letter case. Rename one with AS."
                .formatted(table.name(), name));
      }
    }
    for (String column : table.key()) {
      if (!names.contains(column)) {
        throw RefineryException.invalid(
            table.place(),
            "the key of %s names \"%s\", which its SQL does not select.%s"
                .formatted(table.name(), column, Spelling.didYouMean(column, names)));
      }
      if (!columns.getTypeAt(names.indexOf(column)).getChildren().isEmpty()) {
        throw RefineryException.invalid(
            table.place(),
            "the key of %s names \"%s\", which is nested. Select its parts as columns."
                .formatted(table.name(), column));
      }
    }
  }

  private static RowType union(RowType first, RowType second) {
    return new RowType(
        Stream.concat(first.getFields().stream(), second.getFields().stream()).distinct().toList());
  }
}
