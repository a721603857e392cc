package dev.refinery.sql.session;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.refinery.sql.functions.CalendarPart;
import dev.refinery.sql.functions.EveryElement;
import dev.refinery.sql.functions.ExactAggregate;
import dev.refinery.sql.functions.SqlRewrites;
import dev.refinery.sql.functions.SurrogateKey;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.FixedColumns;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.StoredTypes;
import dev.refinery.sql.schema.View;
import dev.refinery.sql.text.SqlWords;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TablePipeline;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.types.logical.RowType;

/** Flink SQL as every part of Refinery sees it: the same settings, functions and connector. */
public final class SqlSession {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "table.local-time-zone",
          "UTC",
          "table.exec.state.ttl",
          "0",
          "table.exec.uid.generation",
          "DISABLED",
          // Operators are matched to the plan's nodes by the descriptions that this gives them.
          "table.exec.simplify-operator-name-enabled",
          "true");

  /** Aggregates gather rows until a barrier or a full batch, so a busy group changes seldom. */
  private static final Map<String, String> STREAMING_SETTINGS =
      Map.of(
          "table.exec.mini-batch.enabled", "true",
          "table.exec.mini-batch.size", "20000",
          "table.exec.mini-batch.allow-latency", "1 h",
          "table.optimizer.agg-phase-strategy", "ONE_PHASE");

  /**
   * A join that Flink leaves to be chosen while the job runs fails in a plan attached as a stream.
   */
  private static final Map<String, String> BATCH_SETTINGS =
      Map.of(
          "table.optimizer.adaptive-broadcast-join.strategy", "none",
          "table.optimizer.skewed-join-optimization.strategy", "none");

  /** Only the planner has these, and it cannot be asked. */
  private static final String UNLISTED_FUNCTIONS =
      "YEAR QUARTER MONTH WEEK DAYOFYEAR DAYOFMONTH DAYOFWEEK HOUR MINUTE SECOND NULLIF"
          + " TIMESTAMPADD TIMESTAMPDIFF DATE_FORMAT TO_DATE TO_TIMESTAMP CHAR_LENGTH ROW_NUMBER";

  private static final ObjectMapper JSON = new ObjectMapper();

  private final String namespace;
  private final StreamTableEnvironment tables;
  private final Map<String, Input> inputs = new LinkedHashMap<>();
  private final Map<String, RowType> shown = new HashMap<>();
  private final Deque<DataStream<RowData>> results = new ArrayDeque<>();

  /** A bare table name is looked up in {@code namespace}. */
  public SqlSession(
      StreamExecutionEnvironment env,
      String namespace,
      UserFunctions functions,
      boolean batch,
      Feed feed) {
    this.namespace = namespace;
    Configuration settings = Configuration.fromMap(SETTINGS);
    EnvironmentSettings.Builder builder = EnvironmentSettings.newInstance();
    (batch ? BATCH_SETTINGS : STREAMING_SETTINGS).forEach(settings::setString);
    builder
        .withConfiguration(settings)
        .withBuiltInDatabaseName(namespace)
        .withClassLoader(functions.classLoader());
    tables =
        StreamTableEnvironment.create(
            env, (batch ? builder.inBatchMode() : builder.inStreamingMode()).build());
    tables.loadModule(
        Connector.NAME,
        new Connector(
            feed, batch, rows -> results.add(new DataStream<>(env, rows.getTransformation()))));
    tables.createTemporarySystemFunction(SurrogateKey.NAME, SurrogateKey.class);
    tables.createTemporarySystemFunction(ExactAggregate.SUM, ExactAggregate.Sum.class);
    tables.createTemporarySystemFunction(ExactAggregate.AVG, ExactAggregate.Average.class);
    tables.createTemporarySystemFunction(EveryElement.NAME, EveryElement.class);
    tables.createTemporarySystemFunction(CalendarPart.DAY, CalendarPart.Day.class);
    tables.createTemporarySystemFunction(CalendarPart.TIME, CalendarPart.Time.class);
    functions.registerIn(tables);
  }

  public StreamTableEnvironment tables() {
    return tables;
  }

  public Collection<Input> inputs() {
    return inputs.values();
  }

  /** The input that has this bare name. */
  public Optional<Input> input(String name) {
    return Optional.ofNullable(inputs.get(SqlWords.quote(namespace) + "." + SqlWords.quote(name)));
  }

  public void declare(Input input) {
    String path = path(input.namespace(), input.name());
    if (inputs.containsKey(path)) {
      tables.dropTable(path);
    }
    create(path, input, input.columns());
    inputs.put(path, input);
  }

  /** Declares a view, or declares it anew. Its table need not be declared. */
  public void declare(View view, Input table) {
    String path = path(view.namespace(), view.name());
    tables.dropTemporaryView(path);
    String sql = new SqlRewrites(text -> queryWhole(table, text)).corrected(view.sql());
    tables.createTemporaryView(path, queryWhole(table, sql));
  }

  /** Declares a view if its table is declared. */
  public void declare(View view) {
    Input table = inputs.get(path(view.namespace(), view.table()));
    if (table != null) {
      declare(view, table);
    }
  }

  /**
   * A query over all of one table's columns, whatever is shown later. To Flink it reads another
   * table of that name, or it would merge scans whose columns are numbered differently.
   */
  public Table queryWhole(Input table, String sql) {
    String database = table.namespace() + " whole";
    String path = path(database, table.name());
    tables.createTable(
        path,
        descriptor(table.columns())
            .option(Connector.APPEND_ONLY, String.valueOf(table.appendOnly()))
            .option(Connector.NAMESPACE, table.namespace())
            .build());
    tables.useDatabase(database);
    try {
      return tables.sqlQuery(sql);
    } finally {
      tables.useDatabase(namespace);
      tables.dropTable(path);
    }
  }

  /** Does something while these tables hide, or stand in for, the declared ones. */
  public <T> T supposing(Collection<Input> others, Supplier<T> action) {
    List<String> paths = new ArrayList<>();
    try {
      for (Input other : others) {
        String path = path(other.namespace(), other.name());
        tables.createTemporaryTable(
            path, descriptor(other.columns()).option(Connector.APPEND_ONLY, "false").build());
        paths.add(path);
      }
      return action.get();
    } finally {
      paths.forEach(tables::dropTemporaryTable);
    }
  }

  /** Nearly all that SQL can call, and some that only Flink's other interfaces have. */
  public List<String> functionNames() {
    return Stream.of(
            Stream.of(tables.listUserDefinedFunctions()),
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

  /** Creates the database if it is missing. */
  private String path(String database, String name) {
    if (!List.of(tables.listDatabases()).contains(database)) {
      tables.executeSql("CREATE DATABASE " + SqlWords.quote(database));
    }
    return SqlWords.quote(database) + "." + SqlWords.quote(name);
  }

  /** From now on, SQL sees only these columns of the tables that have a bare name. */
  public void show(FixedColumns fixed) {
    inputs.forEach(
        (path, input) -> {
          RowType visible = fixed.visible(input.name(), input.columns());
          if (input.namespace().equals(namespace) && !visible.equals(shown.get(path))) {
            tables.dropTable(path);
            create(path, input, visible);
          }
        });
  }

  private void create(String path, Input input, RowType columns) {
    tables.createTable(
        path,
        descriptor(columns)
            .option(Connector.APPEND_ONLY, String.valueOf(input.appendOnly()))
            .build());
    shown.put(path, columns);
  }

  /** A query's rows, cast to {@code columns}, on their way to {@link #takeResult}. */
  public static TablePipeline into(Table query, RowType columns) {
    return query.insertInto(descriptor(columns).build());
  }

  /** Flink's plan for a query whose rows are cast to the types that a table stores. */
  public static ObjectNode compile(Table query) {
    RowType columns = StoredTypes.of(columnsOf(query));
    try {
      return (ObjectNode) JSON.readTree(into(query, columns).compilePlan().asJsonString());
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rows of the pipeline that was translated last. */
  public DataStream<RowData> takeResult() {
    return results.removeLast();
  }

  public static RowType columnsOf(Table query) {
    return (RowType) query.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
  }

  private static TableDescriptor.Builder descriptor(RowType columns) {
    return TableDescriptor.forConnector(Connector.NAME)
        .schema(Schema.newBuilder().fromRowDataType(DataTypes.of(columns)).build());
  }
}
