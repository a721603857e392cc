package dev.refinery.sql.session;

import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;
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
import dev.refinery.sql.schema.TableView;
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
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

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

  /** A view is bound anew for each use, so a chain of them can double with each link. */
  private static final int INLINED_MAX = 500;

  /** Only the planner has these, and it cannot be asked. */
  private static final String UNLISTED_FUNCTIONS =
      "YEAR QUARTER MONTH WEEK DAYOFYEAR DAYOFMONTH DAYOFWEEK HOUR MINUTE SECOND NULLIF"
          + " TIMESTAMPADD TIMESTAMPDIFF DATE_FORMAT TO_DATE TO_TIMESTAMP CHAR_LENGTH ROW_NUMBER"
          + " DATE_TRUNC BOOL_OR BOOL_AND MAX_BY MIN_BY MEDIAN STDDEV VARIANCE NTH_VALUE"
          + " UNIX_TIMESTAMP FROM_UNIXTIME CONVERT_TZ LEFT RIGHT SUBSTR LOCATE INSTR ASCII CHR"
          + " REVERSE SPLIT_INDEX STR_TO_MAP PARSE_URL ENCODE DECODE IS_DECIMAL IS_DIGIT IS_ALPHA"
          + " HASH_CODE";

  /**
   * A query, and the names of the tables and views that it reads, but for the table beneath a
   * version.
   */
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
  private final Map<List<String>, Inlined> views = new LinkedHashMap<>();
  private final Set<String> named = new LinkedHashSet<>();
  private int inlined;
  private FixedColumns fixed = FixedColumns.NONE;
  private Predicate<String> mayName = name -> true;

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

  /** Those that SQL may name. */
  public Collection<Input> inputs() {
    return Collections2.filter(inputs.values(), input -> mayName.test(input.name()));
  }

  /** The inputs that a query reads, through views too. */
  public List<Input> inputsOf(Bound query) {
    return inputs.values().stream().filter(input -> query.named().contains(input.name())).toList();
  }

  /** From now on, other tables are read only through views. */
  public void restrictTo(Predicate<String> names) {
    mayName = names;
  }

  /** The input that has this bare name. */
  public Optional<Input> input(String name) {
    return Optional.ofNullable(inputs.get(List.of(namespace, name)))
        .filter(unused -> mayName.test(name));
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
    views.put(
        List.of(view.namespace(), view.name()),
        new Inlined(
            view.namespace(), view.name(), view.sql(), view.namespace(), () -> beneath, true));
  }

  /** Declares a view if its table is declared. */
  public void declare(View view) {
    Input table = inputs.get(List.of(view.namespace(), view.table()));
    if (table != null) {
      declare(view, table);
    }
  }

  /**
   * Declares a view, which hides a table of its name. Its SQL is not looked at until it is read.
   */
  public void declare(TableView view) {
    views.put(
        List.of(view.namespace(), view.name()),
        new Inlined(
            view.namespace(), view.name(), view.sql(), namespace, () -> beneath(view), false));
  }

  private Collection<SqlTable> beneath(TableView view) {
    Map<List<String>, SqlTable> all = declared();
    for (String name : view.siblings()) {
      SqlTable sibling = all.get(List.of(view.namespace(), name));
      all.compute(
          List.of(namespace, name),
          (path, other) -> sibling == null ? null : new Moved(namespace, sibling));
    }
    return all.values();
  }

  /** From now on, SQL sees only these columns of the tables that have a bare name. */
  public void show(FixedColumns columns) {
    fixed = columns;
    views.values().forEach(Inlined::forgetColumns);
  }

  /** Whether these columns would hide no field of any input. */
  public boolean seesAllOf(FixedColumns columns) {
    return inputs.values().stream()
        .allMatch(input -> columns.visible(input.name(), input.columns()).equals(input.columns()));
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
    inlined = 0;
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
      throw Inexact.tooDeep();
    }
  }

  private Map<List<String>, SqlTable> declared() {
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
    return all;
  }

  private Collection<SqlTable> readable(Collection<Input> others) {
    Map<List<String>, SqlTable> all = declared();
    all.values().removeIf(table -> !mayName.test(table.name()));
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
      return new Relation.Scan(
          namespace(),
          name(),
          names,
          new Guarantees(input.appendOnly(), input.uniqueKeys(), input.routedBy()));
    }
  }

  /** A table as if it were in another namespace. */
  private record Moved(String namespace, SqlTable table) implements SqlTable {
    @Override
    public String name() {
      return table.name();
    }

    @Override
    public RowType columns() {
      return table.columns();
    }

    @Override
    public Relation rows(Column.Ids ids) {
      return table.rows(ids);
    }
  }

  /** A view or a version, whose SQL becomes part of its reader's. */
  private final class Inlined implements SqlTable {
    private final String space;
    private final String name;
    private final String sql;
    private final String bareNames;
    private final Supplier<Collection<SqlTable>> beneath;
    private final boolean shields;
    private @Nullable RowType columns;
    private boolean validating;

    /**
     * Its SQL looks bare names up in the namespace {@code bareNames}.
     *
     * @param shields whether its readers are not counted as those of the tables beneath it
     */
    Inlined(
        String space,
        String name,
        String sql,
        String bareNames,
        Supplier<Collection<SqlTable>> beneath,
        boolean shields) {
      this.space = space;
      this.name = name;
      this.sql = sql;
      this.bareNames = bareNames;
      this.beneath = beneath;
      this.shields = shields;
    }

    @Override
    public String namespace() {
      return space;
    }

    @Override
    public String name() {
      return name;
    }

    void forgetColumns() {
      columns = null;
    }

    /** They are kept, as the validator asks several times at each level of views. */
    @Override
    public RowType columns() {
      if (validating) {
        throw new ValidationException("Views read each other in a circle");
      }
      if (columns == null) {
        validating = true;
        try {
          columns = frontend.validate(sql, bareNames, beneath.get());
        } catch (RuntimeException e) {
          // Its position would be taken for one in the reader's SQL.
          throw new ValidationException("%s (in %s)".formatted(SqlError.of(e).message(), name));
        } finally {
          validating = false;
        }
      }
      return columns;
    }

    @Override
    public Relation rows(Column.Ids ids) {
      if (++inlined > INLINED_MAX) {
        throw new Inexact(
            "it reads views more than %d times once they are written out. Store some of them."
                .formatted(INLINED_MAX));
      }
      Set<String> before = ImmutableSet.copyOf(named);
      Relation rows = frontend.bind(sql, bareNames, beneath.get(), ids).selection().unordered(ids);
      if (shields) {
        named.retainAll(before);
      }
      named.add(name);
      return rows;
    }
  }
}
