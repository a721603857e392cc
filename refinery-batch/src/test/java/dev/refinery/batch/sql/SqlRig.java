package dev.refinery.batch.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.refinery.batch.source.GivenSource;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Sql;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.SqlJob;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Runs planned tables over rows in memory, as a stream and in batch. A result row is JSON. */
public final class SqlRig {
  static final Place PLACE = new Place("tables/t.sql", 1);
  private static final ObjectMapper JSON = new ObjectMapper();

  /** By table, the rows of a batch job. */
  private static final Map<String, List<String>> RESULTS = new ConcurrentHashMap<>();

  private final UserFunctions functions;
  private final Input input;
  private final List<String> changes;

  /** A change is a row as a JSON array, after a minus if it is taken back. */
  SqlRig(UserFunctions functions, Input input, List<String> changes) {
    this.functions = functions;
    this.input = input;
    this.changes = changes;
  }

  static RowType columns(String fields) {
    return (RowType) LogicalTypeParser.parse("ROW<" + fields + ">", SqlRig.class.getClassLoader());
  }

  static DerivedTable table(String name, String sql) {
    return new DerivedTable(
        name, PLACE, new Sql(sql, PLACE), List.of(), List.of(), List.of(), List.of(), List.of());
  }

  Map<String, List<String>> stream(List<TablePlan> tables) throws Exception {
    Map<String, List<String>> results = new TreeMap<>();
    for (TablePlan table : tables) {
      try (HarnessJob job =
          new HarnessJob(dataflow -> SqlJob.sql(dataflow, input.columns()).run(table))) {
        for (String change : changes) {
          job.send(input.name(), row(input.columns(), change));
          job.checkpoint();
        }
        results.put(table.name(), job.rows().stream().map(SqlRig::text).toList());
      }
    }
    return results;
  }

  private static RowData row(RowType columns, String change) throws IOException {
    boolean gone = change.startsWith("-");
    RowData row = (RowData) value(columns, JSON.readTree(change.substring(gone ? 1 : 0)));
    row.setRowKind(gone ? RowKind.DELETE : RowKind.INSERT);
    return row;
  }

  private static String text(List<?> row) {
    return RowValues.toText(row).replace('"', '\'');
  }

  Map<String, List<String>> batch(List<TablePlan> tables) throws Exception {
    List<String> rows = new ArrayList<>();
    for (String change : changes) {
      if (change.startsWith("-")) {
        rows.remove(change.substring(1));
      } else {
        rows.add(change);
      }
    }
    List<RowData> given = new ArrayList<>();
    for (String row : rows) {
      given.add(row(input.columns(), row));
    }
    StreamExecutionEnvironment env = environment();
    BatchSql sql =
        new BatchSql(
            env,
            input.namespace(),
            functions,
            List.of(input),
            (namespace, name, columns) ->
                BatchRows.project(GivenSource.stream(env, input.columns(), given), columns),
            LocalDate.EPOCH);
    tables.forEach(table -> gather(table, sql.evaluate(table)));
    env.execute();
    return Maps.toMap(Lists.transform(tables, TablePlan::name), RESULTS::remove);
  }

  public static StreamExecutionEnvironment environment() {
    return new StreamExecutionEnvironment(
        Configuration.fromMap(
            Map.of(
                "execution.target", "local",
                // LZ4 comes with Kafka's client, which this module lacks.
                "taskmanager.network.compression.codec", "NONE",
                "execution.attached", "true",
                "execution.runtime-mode", "BATCH",
                "parallelism.default", "1",
                "rest.bind-address", "127.0.0.1",
                "rest.bind-port", "0",
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1",
                "taskmanager.memory.managed.size", "512 mb")));
  }

  private static @Nullable Object value(LogicalType type, JsonNode json) {
    if (json.isNull()) {
      return null;
    } else if (type instanceof RowType struct) {
      return GenericRowData.of(
          IntStream.range(0, json.size())
              .mapToObj(i -> value(struct.getTypeAt(i), json.get(i)))
              .toArray());
    } else if (type instanceof ArrayType array) {
      return new GenericArrayData(
          json.valueStream().map(item -> value(array.getElementType(), item)).toArray());
    } else if (type instanceof DoubleType) {
      return json.asDouble();
    }
    return type instanceof BigIntType ? json.asLong() : StringData.fromString(json.asText());
  }

  private static void gather(TablePlan table, DataStream<RowData> rows) {
    String name = table.name();
    RowType columns = table.columns();
    RESULTS.put(name, new CopyOnWriteArrayList<>());
    rows.map(
            row -> RESULTS.get(name).add(text(RowValues.converter(columns).apply(row))),
            BasicTypeInfo.BOOLEAN_TYPE_INFO)
        .sinkTo(new DiscardingSink<>());
  }
}
