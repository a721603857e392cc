package dev.refinery.sql.scalar;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.refinery.sql.TestTables;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Subquery;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.session.SqlSession;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A table whose columns hold the edges of their types, and expressions over it. */
final class Edges {
  static final String FAILS = "fails: ";

  /** {@code values} are parted by bars. Each column also has a null. */
  record Edge(String name, String type, String duckType, String values) {
    Edge(String name, String type, String values) {
      this(name, type, type, values);
    }

    List<Optional<String>> texts() {
      return Stream.concat(
              Arrays.stream(values.split("\\|", -1)).map(Optional::of),
              Stream.of(Optional.<String>empty()))
          .toList();
    }
  }

  private static final String MOMENTS =
      "1969-12-31 23:59:59.999999|1950-03-01 10:20:30.25|1970-01-01 00:00:00|1582-10-10 00:00:00"
          + "|2024-02-29 18:07:09.000001|2021-01-03 12:00:00|2031-01-31 12:00:00"
          + "|2031-02-28 12:00:00|9999-12-31 23:59:59";

  static final List<Edge> COLUMNS =
      List.of(
          new Edge("tiny", "TINYINT", "-128|127|0"),
          new Edge("i", "INT", "-2147483648|2147483647|-1|0|15"),
          new Edge("big", "BIGINT", "-9223372036854775808|9223372036854775807|-1|0|3000000000"),
          new Edge("n", "BIGINT", "-2|0|1|2|7"),
          new Edge("pos", "BIGINT", "1|2|3|9"),
          new Edge("price", "DECIMAL(5, 2)", "-999.99|999.99|-2.50|0.00|0.05|1.45"),
          new Edge(
              "wide",
              "DECIMAL(38, 18)",
              "99999999999999999999.999999999999999999|-0.000000000000000001|2.5"),
          new Edge("x", "DOUBLE", "NaN|Infinity|-Infinity|-0.0|-2.5|0.5|8|1000|1e308|4.9e-324"),
          new Edge("y", "DOUBLE", "NaN|0|1|-3|1e308"),
          new Edge("f", "FLOAT", "NaN|0.1|-3.4e38"),
          new Edge("b", "BOOLEAN", "true|false"),
          new Edge(
              "d", "DATE", "0001-01-01|1969-12-31|2024-02-29|2021-01-03|2031-01-31|9999-12-31"),
          new Edge("ts", "TIMESTAMP(6)", "TIMESTAMP", MOMENTS),
          new Edge("ltz", "TIMESTAMP_LTZ(6)", "TIMESTAMP", MOMENTS),
          new Edge("s", "STRING", "|abc| a b |Éa😀b😀|a\nb|50%_\\|ababa|ИЇi"),
          new Edge("part", "STRING", "a|😀|ab|b😀| "),
          new Edge("mask", "STRING", "|%|_|a%|%b_|_a_b_|%a%a%|ab%ba|a_b|é%|%\\|%.%"),
          new Edge(
              "number",
              "STRING",
              "| 12 |+7|-0|12.3|.25|1e3|128|3000000000|9223372036854775808|999.994|999.995"
                  + "|1d|0x1p3|1,5|-|.|abc|NaN|-inf|Infinity"),
          new Edge("truth", "STRING", "true|FALSE|t|N|yes|0|1|2||maybe"),
          new Edge(
              "moment",
              "STRING",
              "2031-03-04|2031-3-4| 2031-03-04|2031/03/04|2031-03-04"
                  + " 5:6:7|2031-03-04T05:06:07|2031-03-04 05:06|2031-03-04"
                  + " 05:06:07.1234567|2031-03-04T05:06:07Z|1969-12-31"
                  + " 23:59:59.5|1582-10-10|2024-02-29|2031-02-29|2031-04-31"
                  + " 00:00:00|2031-13-01|0000-00-00|2031-03-04 25:00:00|2031-03-04"
                  + " 05:61:00|2031|2031-03|12|"),
          new Edge(
              "european",
              "STRING",
              "25/03/2031|4/3/2031|03/25/2031|31/04/2031|29/02/2024|29/02/2031|00/01/2031"
                  + "|10/10/1582|25/03/2031x|2031-03-04|"),
          new Edge(
              "wall",
              "STRING",
              "2031-03-30 02:30:00|2031-10-26 02:30:00|2031-07-01 23:00:00|1969-01-01 00:00:00"),
          new Edge("zone", "STRING", "UTC|Europe/Paris|Asia/Kathmandu|America/New_York|Mars/Base"),
          new Edge(
              "doc",
              "STRING",
              "{\"a\": 5}|{\"a\": 1.25}|{\"a\": \"7\"}|{\"a\": 3000000000}|{\"a\": null}|{}|[1]|12"
                  + "|{\"a\": \"é😀\"}|{\"a\":|12 Main Street|"),
          new Edge("xs", "ARRAY<DOUBLE>", "DOUBLE[]", "[]|[1, NaN, -3, NaN]|[NaN, 1]|[-0.0, NULL]"),
          new Edge("bigs", "ARRAY<BIGINT>", "BIGINT[]", "[]|[2, NULL, 1]|[3000000000]"));

  final SqlSession session =
      new SqlSession(new StreamExecutionEnvironment(), "edges", UserFunctions.NONE);

  Edges() {
    String columns =
        COLUMNS.stream().map(edge -> "`" + edge.name + "` " + edge.type).collect(joining(", "));
    session.declare(Input.of("edges", "t", TestTables.columns(columns)));
  }

  /** An expression, and the columns that it reads. */
  record Bound(Expr expr, List<Column> columns, List<Edge> edges) {
    /** Every combination of their values, with the last column changing first. */
    List<List<Optional<String>>> rows() {
      return Lists.cartesianProduct(Lists.transform(edges, Edge::texts));
    }

    /** For each row, as DuckDB writes a value. Any exception but a row's failure is a crash. */
    List<String> results() throws Exception {
      List<String> results = new ArrayList<>();
      try (Evaluator evaluator = new Evaluator()) {
        Eval eval = evaluator.compile(expr, columns);
        for (List<Optional<String>> texts : rows()) {
          GenericRowData row = new GenericRowData(texts.size());
          for (int i = 0; i < texts.size(); i++) {
            row.setField(i, read(columns.get(i).type(), texts.get(i).orElse("NULL")));
          }
          try {
            results.add(write(expr.type(), eval.of(row)));
          } catch (RowFailure e) {
            results.add(FAILS + e.getMessage());
          }
        }
      }
      return results;
    }
  }

  Bound bind(String sql) {
    SqlSession.Bound query = session.bind("SELECT " + sql + " FROM t");
    Column selected = query.selection().columns().get(0);
    Relation rows = query.selection().rows();
    Expr expr = selected;
    while (!(rows instanceof Relation.Scan scan)) {
      if (rows instanceof Relation.Project project) {
        expr = expr.replace(project.values());
      }
      rows = rows.inputs().get(0);
    }
    // An aggregate or CURRENT_DATE is bound, but is no function of a row.
    boolean isOfRow = scan.columns().containsAll(expr.uses()) && !(expr instanceof Subquery);
    expr = isOfRow ? expr : Literal.TRUE;
    List<Column> used = List.copyOf(expr.uses());
    return new Bound(
        expr, used, Lists.transform(used, column -> COLUMNS.get(scan.columns().indexOf(column))));
  }

  private static @Nullable Object read(LogicalType type, String text) {
    if (text.equals("NULL")) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case TINYINT -> Byte.valueOf(text);
      case INTEGER -> Integer.valueOf(text);
      case BIGINT -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL ->
          DecimalData.fromBigDecimal(
              new BigDecimal(text),
              ((DecimalType) type).getPrecision(),
              ((DecimalType) type).getScale());
      case DATE -> (int) LocalDate.parse(text).toEpochDay();
      case VARCHAR -> StringData.fromString(text);
      case ARRAY ->
          new GenericArrayData(
              Arrays.stream(text.split("[\\[\\], ]+", -1))
                  .filter(each -> !each.isEmpty())
                  .map(each -> read(type.getChildren().get(0), each))
                  .toArray());
      default -> TimestampData.fromLocalDateTime(LocalDateTime.parse(text.replace(' ', 'T')));
    };
  }

  private static String write(LogicalType type, @Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    return switch (type.getTypeRoot()) {
      case ARRAY ->
          Nested.elements(type.getChildren().get(0), (ArrayData) value).stream()
              .map(each -> write(type.getChildren().get(0), each))
              .collect(joining(", ", "[", "]"));
      case FLOAT, DOUBLE -> value.toString().replace("Infinity", "inf").replace("NaN", "nan");
      case DATE -> LocalDate.ofEpochDay((Integer) value).toString().replace("+", "");
      case TIME_WITHOUT_TIME_ZONE ->
          DateTimeFormatter.ISO_LOCAL_TIME.format(
              LocalTime.ofNanoOfDay((Integer) value * 1_000_000L));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          DateTimeFormatter.ISO_LOCAL_DATE_TIME
              .format(((TimestampData) value).toLocalDateTime())
              .replace('T', ' ')
              .replace("+", "");
      case VARBINARY -> Arrays.toString((byte[]) value);
      default -> value.toString();
    };
  }
}
