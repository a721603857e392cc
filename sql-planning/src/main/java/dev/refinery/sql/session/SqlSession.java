package dev.refinery.sql.session;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;
import dev.refinery.model.PositionColumns;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Guarantees;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Selection;
import dev.refinery.sql.frontend.Frontend;
import dev.refinery.sql.frontend.SqlTable;
import dev.refinery.sql.functions.SurrogateKey;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.optimize.Optimizer;
import dev.refinery.sql.scalar.Scalars;
import dev.refinery.sql.schema.FixedColumns;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.View;
import dev.refinery.sql.text.Inexact;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.types.logical.RowType;

/** SQL as every part of Refinery sees it: the same tables, types and functions. */
public final class SqlSession {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "table.local-time-zone", "UTC",
          "table.optimizer.agg-phase-strategy", "ONE_PHASE",
          // A join that Flink leaves to be chosen while the job runs fails in a plan attached as a
          // stream.
          "table.optimizer.adaptive-broadcast-join.strategy", "none",
          "table.optimizer.skewed-join-optimization.strategy", "none");

  /** Only the planner has these, and it cannot be asked. */
  private static final String UNLISTED_FUNCTIONS =
      "YEAR QUARTER MONTH WEEK DAYOFYEAR DAYOFMONTH DAYOFWEEK HOUR MINUTE SECOND NULLIF"
          + " TIMESTAMPADD TIMESTAMPDIFF DATE_FORMAT TO_DATE TO_TIMESTAMP CHAR_LENGTH ROW_NUMBER"
          + " DATE_TRUNC BOOL_OR BOOL_AND MAX_BY MIN_BY MEDIAN STDDEV VARIANCE NTH_VALUE"
          + " UNIX_TIMESTAMP FROM_UNIXTIME CONVERT_TZ LEFT RIGHT SUBSTR LOCATE INSTR ASCII CHR REVERSE"
          + " SPLIT_INDEX STR_TO_MAP PARSE_URL ENCODE DECODE IS_DECIMAL IS_DIGIT IS_ALPHA HASH_CODE";

  /** A query, and the names of the tables and views that it reads. */
  public record Bound(Selection selection, RowType columns, Set<String> named, Column.Ids ids) {
    /** Its plan as a table of these columns. */
    public Relation plan(RowType stored) {
      return Optimizer.plan(rowsAs(stored), ids);
    }

    public Relation.Project rowsAs(RowType stored) {
      Map<Column, Expr> values = new LinkedHashMap<>();
      Streams.forEachPair(
          selection.columns().stream(),
          stored.getChildren().stream(),
          (column, type) -> values.put(ids.next(type), Scalars.cast(column, type)));
      return new Relation.Project(selection.unordered(ids), values);
    }
  }

  private final String namespace;
  private final StreamTableEnvironment flink;
  private final Frontend frontend;
  private final Map<List<String>, Input> inputs = new LinkedHashMap<>();
  private final Map<List<String>, SqlTable> views = new LinkedHashMap<>();
  private final Set<String> named = new LinkedHashSet<>();
  private FixedColumns fixed = FixedColumns.NONE;

  /** A bare table name is looked up in {@code namespace}. Batch jobs are added to {@code env}. */
  public SqlSession(StreamExecutionEnvironment env, String namespace, UserFunctions functions) {
    this.namespace = namespace;
    flink =
        StreamTableEnvironment.create(
            env,
            EnvironmentSettings.newInstance()
                .inBatchMode()
                .withConfiguration(Configuration.fromMap(SETTINGS))
                .withBuiltInDatabaseName(namespace)
                .withClassLoader(functions.classLoader())
                .build());
    flink.createTemporarySystemFunction(SurrogateKey.NAME, SurrogateKey.class);
    functions.registerIn(flink);
    frontend = Frontend.of(((TableEnvironmentImpl) flink).getPlanner());
  }

  StreamTableEnvironment flink() {
    return flink;
  }

  Frontend frontend() {
    return frontend;
  }

  public Collection<Input> inputs() {
    return inputs.values();
  }

  /** The input that has this bare name. */
  public Optional<Input> input(String name) {
    return Optional.ofNullable(inputs.get(List.of(namespace, name)));
  }

  public void declare(Input input) {
    inputs.put(List.of(input.namespace(), input.name()), input);
  }

  /**
   * Declares a view, or declares it anew. It sees all columns of its table, which need not be
   * declared.
   */
  public void declare(View view, Input table) {
    List<SqlTable> beneath = List.of(new Stored(table, table.columns()));
    views.put(List.of(view.namespace(), view.name()), new Inlined(view, () -> beneath));
  }

  /** Declares a view if its table is declared. */
  public void declare(View view) {
    Input table = inputs.get(List.of(view.namespace(), view.table()));
    if (table != null) {
      declare(view, table);
    }
  }

  /** From now on, SQL sees only these columns of the tables that have a bare name. */
  public void show(FixedColumns columns) {
    fixed = columns;
  }

  /**
   * The columns of a query, while {@code others} hide, or stand in for, the declared tables. Throws
   * its first mistake.
   */
  public RowType validate(String sql, Collection<Input> others) {
    return withinLimits(() -> frontend.validate(sql, namespace, readable(others)));
  }

  public Bound bind(String sql) {
    return bind(sql, List.of());
  }

  public Bound bind(String sql, Collection<Input> others) {
    named.clear();
    Column.Ids ids = new Column.Ids();
    Frontend.Bound bound = withinLimits(() -> frontend.bind(sql, namespace, readable(others), ids));
    if (!bound.selection().rows().outerColumns().isEmpty()) {
      throw new Inexact(
          "it selects or orders by a value that is neither grouped nor aggregated. Work that out in"
              + " a subquery in FROM, and name it there.",
          "GROUP",
          "ORDER");
    }
    return new Bound(bound.selection(), bound.columns(), ImmutableSet.copyOf(named), ids);
  }

  /** Parsing, validating and planning all recurse. */
  public static <T> T withinLimits(Supplier<T> step) {
    try {
      return step.get();
    } catch (StackOverflowError e) {
      throw new Inexact(
          "it is nested too deeply. Write a long chain of OR as IN, or make tables of its parts.");
    }
  }

  private Collection<SqlTable> readable(Collection<Input> others) {
    Map<List<String>, SqlTable> all = new LinkedHashMap<>();
    inputs.forEach(
        (path, input) ->
            all.put(
                path,
                new Stored(
                    input,
                    input.namespace().equals(namespace)
                        ? fixed.visible(input.name(), input.columns())
                        : input.columns())));
    all.putAll(views);
    others.forEach(
        input ->
            all.put(List.of(input.namespace(), input.name()), new Stored(input, input.columns())));
    return all.values();
  }

  /** Nearly all that SQL can call, and some that only Flink's other interfaces have. */
  public List<String> functionNames() {
    return Stream.of(
            Stream.of(flink.listUserDefinedFunctions()),
            BuiltInFunctionDefinitions.getDefinitions().stream()
                .filter(function -> !function.isInternal())
                .map(BuiltInFunctionDefinition::getSqlName),
            Stream.of(UNLISTED_FUNCTIONS.split(" ", -1)))
        .flatMap(names -> names)
        .map(name -> name.toUpperCase(Locale.ROOT))
        .filter(name -> name.matches("[A-Z]\\w*"))
        .distinct()
        .toList();
  }

  private final class Stored implements SqlTable {
    private final Input input;
    private final RowType columns;

    Stored(Input input, RowType columns) {
      this.input = input;
      this.columns = columns;
    }

    @Override
    public String namespace() {
      return input.namespace();
    }

    @Override
    public String name() {
      return input.name();
    }

    @Override
    public RowType columns() {
      return columns;
    }

    @Override
    public Relation rows(Column.Ids ids) {
      named.add(name());
      Map<Column, String> names = new LinkedHashMap<>();
      columns
          .getFields()
          .forEach(field -> names.put(ids.next(field.getType(), field.getName()), field.getName()));
      // A rotated log's name passes to another file, whose rows have the same numbers.
      List<List<String>> keys =
          input.uniqueKeys().stream().filter(key -> !key.contains(PositionColumns.ROW)).toList();
      return new Relation.Scan(
          namespace(), name(), names, new Guarantees(input.appendOnly(), keys, input.routedBy()));
    }
  }

  /** A view, whose SQL becomes part of its reader's. */
  private final class Inlined implements SqlTable {
    private final View view;
    private final Supplier<Collection<SqlTable>> beneath;

    Inlined(View view, Supplier<Collection<SqlTable>> beneath) {
      this.view = view;
      this.beneath = beneath;
    }

    @Override
    public String namespace() {
      return view.namespace();
    }

    @Override
    public String name() {
      return view.name();
    }

    @Override
    public RowType columns() {
      return frontend.validate(view.sql(), namespace(), beneath.get());
    }

    @Override
    public Relation rows(Column.Ids ids) {
      Set<String> before = ImmutableSet.copyOf(named);
      Relation rows =
          frontend.bind(view.sql(), namespace(), beneath.get(), ids).selection().unordered(ids);
      // Its reader names the view, and is shielded from the table.
      named.retainAll(before);
      named.add(name());
      return rows;
    }
  }
}
