package dev.refinery.batch.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Sql;
import dev.refinery.rows.RowShape;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.sql.StreamingSql;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.session.Feed;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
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
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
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

  /** By table, how often each row has been added and not taken back. */
  private static final Map<String, Map<String, Integer>> RESULTS = new ConcurrentHashMap<>();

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
    StreamExecutionEnvironment env = environment("STREAMING");
    StreamingSql sql = new StreamingSql(env, input.namespace(), feed(env, changes));
    tables.forEach(table -> gather(table, sql.run(table)));
    env.execute();
    return results(tables);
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
    StreamExecutionEnvironment env = environment("BATCH");
    BatchSql sql = new BatchSql(env, input.namespace(), functions, List.of(input), feed(env, rows));
    tables.forEach(table -> gather(table, sql.evaluate(table)));
    env.execute();
    return results(tables);
  }

  public static StreamExecutionEnvironment environment(String mode) {
    return new StreamExecutionEnvironment(
        Configuration.fromMap(
            Map.of(
                "execution.target", "local",
                // LZ4 comes with Kafka's client, which this module lacks.
                "taskmanager.network.compression.codec", "NONE",
                "execution.attached", "true",
                "execution.runtime-mode", mode,
                "parallelism.default", "1",
                "rest.bind-address", "127.0.0.1",
                "rest.bind-port", "0",
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1",
                "taskmanager.memory.managed.size", "512 mb")));
  }

  private Feed feed(StreamExecutionEnvironment env, List<String> rows) {
    RowType all = input.columns();
    return (namespace, table, names) -> {
      RowType some =
          new RowType(names.stream().map(all::getFieldIndex).map(all.getFields()::get).toList());
      DataStream<RowData> stream =
          env.fromSequence(0, rows.size() - 1)
              .map(
                  index -> {
                    String change = rows.get(index.intValue());
                    boolean gone = change.startsWith("-");
                    RowData whole =
                        (RowData) value(all, JSON.readTree(change.substring(gone ? 1 : 0)));
                    RowData row = RowShape.converter(all, some).apply(whole);
                    row.setRowKind(gone ? RowKind.DELETE : RowKind.INSERT);
                    return row;
                  },
                  InternalTypeInfo.of(some));
      return new Feed.Rows(stream, all);
    };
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
    RESULTS.put(name, new ConcurrentHashMap<>());
    rows.map(
            row -> {
              String text =
                  RowValues.toText(RowValues.converter(columns).apply(row)).replace('"', '\'');
              int sign =
                  Set.of(RowKind.INSERT, RowKind.UPDATE_AFTER).contains(row.getRowKind()) ? 1 : -1;
              return RESULTS.get(name).merge(text, sign, Integer::sum);
            },
            BasicTypeInfo.INT_TYPE_INFO)
        .sinkTo(new DiscardingSink<>());
  }

  /** A row that was taken back more often than added comes with a minus. */
  private static Map<String, List<String>> results(List<TablePlan> tables) {
    Map<String, List<String>> results = new TreeMap<>();
    for (TablePlan table : tables) {
      List<String> rows = new ArrayList<>();
      RESULTS
          .remove(table.name())
          .forEach(
              (row, count) ->
                  rows.addAll(Collections.nCopies(Math.abs(count), (count < 0 ? "-" : "") + row)));
      results.put(table.name(), rows);
    }
    return results;
  }
}
