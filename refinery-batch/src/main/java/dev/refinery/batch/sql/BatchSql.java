package dev.refinery.batch.sql;

import dev.refinery.model.RefineryException;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.TableView;
import dev.refinery.sql.schema.View;
import dev.refinery.sql.session.Feed;
import dev.refinery.sql.session.FlinkBatch;
import dev.refinery.sql.session.SqlError;
import dev.refinery.sql.session.SqlSession;
import dev.refinery.sql.text.SqlWords;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CloseableIterator;

/** The same plans and functions as in a stream, on Flink's batch operators. */
public final class BatchSql {
  /** The namespace of the streams that {@link BatchSteps} reads as tables. */
  private static final String STEPS = "integrity steps";

  private static final String ONLY_READS = "query only reads: give it one SELECT.";
  private static final Pattern READING = Pattern.compile("(?i)SELECT|WITH|VALUES|TABLE");

  private final String namespace;
  private final FlinkBatch flink;
  private final SqlSession session;
  private final List<View> offered = new ArrayList<>();
  private final Integrity<DataStream<RowData>> integrity;
  private final Map<List<String>, DataStream<RowData>> provided = new HashMap<>();
  private final Map<List<String>, String> withheld = new LinkedHashMap<>();

  /** {@code date} is the value of CURRENT_DATE. */
  public BatchSql(
      StreamExecutionEnvironment env,
      String namespace,
      UserFunctions functions,
      List<Input> inputs,
      Feed feed,
      LocalDate date) {
    this.namespace = namespace;
    Feed all =
        (space, table, columns) -> {
          DataStream<RowData> rows = provided.get(List.of(space, table));
          return rows == null ? feed.read(space, table, columns) : BatchRows.project(rows, columns);
        };
    session = new SqlSession(env, namespace, functions);
    flink = new FlinkBatch(env, session, all, date);
    integrity = new Integrity<>(new BatchSteps(namespace, all, this::step));
    inputs.forEach(session::declare);
  }

  /** Declares one more table, whose rows are worked out in the same job. */
  public void provide(String space, String table, DataStream<RowData> rows) {
    session.declare(Input.of(space, table, Fields.of(rows.getType())));
    provided.put(List.of(space, table), rows);
  }

  /** Lets queries read a view of a declared table. */
  public void offer(View view) {
    offered.add(view);
  }

  public void offer(TableView view) {
    session.declare(view);
  }

  /** Says why a table is not declared, for a query that reads it. */
  public void withhold(String space, String table, String reason) {
    withheld.put(List.of(space, table), reason);
  }

  /** The rows that a table should have. Call it once for each table. */
  public DataStream<RowData> evaluate(TablePlan table) {
    return integrity.admit(table, flink.rows(table.query(), table.columns()));
  }

  /** What should be said of the rows that fail a table's rules, once it has been evaluated. */
  public DataStream<RowData> rejects(TablePlan table) {
    return integrity.rejects(table);
  }

  /** The orphans of some links, once the tables that hold rows have been evaluated. */
  public DataStream<RowData> orphans(List<Link> links) {
    return integrity.orphans(links);
  }

  private DataStream<RowData> step(String sql, List<DataStream<RowData>> tables, RowType result) {
    List<String> names = new ArrayList<>();
    for (DataStream<RowData> rows : tables) {
      String name = "step " + provided.size();
      provide(STEPS, name, rows);
      names.add(SqlWords.quote(STEPS) + "." + SqlWords.quote(name));
    }
    return flink.rows(session.bind(sql.formatted(names.toArray())).plan(result), result);
  }

  /** A SELECT that has passed validation. */
  public record Query(Table table, RowType columns) {
    public void forEach(Consumer<RowData> rows) throws Exception {
      try (CloseableIterator<RowData> result =
          ((TableResultInternal) table.execute()).collectInternal()) {
        result.forEachRemaining(rows);
      }
    }
  }

  /** Refuses any other kind of statement by its first word, whether or not the rest is valid. */
  public static void requireSelect(String sql) {
    if (SqlWords.names(sql).stream().limit(1).noneMatch(READING.asMatchPredicate())) {
      throw RefineryException.invalid(ONLY_READS);
    }
  }

  /** Accepts a SELECT and no other statement. */
  public Query query(String sql) {
    try {
      offered.forEach(session::declare);
      SqlSession.Bound query = session.bind(sql);
      return new Query(
          flink.query(query),
          RowType.of(
              Types.row(query.selection().columns()).getChildren().toArray(LogicalType[]::new),
              query.columns().getFieldNames().toArray(String[]::new)));
    } catch (RuntimeException | AssertionError e) {
      SqlError error = SqlError.of(e);
      Optional<String> reason = error.missingTable().flatMap(name -> whyWithheld(name, sql));
      if (reason.isPresent()) {
        throw RefineryException.failed(reason.get());
      }
      throw RefineryException.invalid(
          error.isNotOneQuery() ? ONLY_READS : "query: " + explain(error));
    }
  }

  private String explain(SqlError error) {
    String missing = error.missingTable().orElse("");
    List<String> elsewhere =
        session.inputs().stream()
            .filter(input -> input.name().equals(missing))
            .map(input -> input.namespace() + "." + missing)
            .sorted()
            .toList();
    return elsewhere.isEmpty()
        ? error.explain(session.inputs())
        : "%s. Name it with its namespace: %s."
            .formatted(error.message(), String.join(" or ", elsewhere));
  }

  /** The validator misses the namespace itself if none of its tables is declared. */
  private Optional<String> whyWithheld(String missing, String sql) {
    Set<String> words = Outline.of(sql).names();
    String beneath = missing.replaceFirst("_v\\d+$", "");
    return withheld.keySet().stream()
        .filter(
            path ->
                (path.contains(missing) && words.contains(path.get(1)))
                    || path.get(1).equals(beneath))
        .max(
            Comparator.comparing(
                path -> path.get(0).equals(namespace) ? 1 : words.containsAll(path) ? 2 : 0))
        .map(withheld::get);
  }
}
