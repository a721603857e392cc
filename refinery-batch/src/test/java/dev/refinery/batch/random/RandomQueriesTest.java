package dev.refinery.batch.random;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.io.Resources;
import dev.refinery.batch.source.GivenSource;
import dev.refinery.batch.sql.BatchRows;
import dev.refinery.batch.sql.BatchSql;
import dev.refinery.batch.sql.SqlRig;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.SqlJob;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.StoredTypes;
import dev.refinery.sql.session.Feed;
import dev.refinery.sql.session.SqlSession;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Generated queries equal DuckDB's answer. {@code -Dseed=} is that of the first query, and {@code
 * -Dqueries=} how many follow.
 */
class RandomQueriesTest {
  private static final long SEED = Long.getLong("seed", 0);
  private static final int QUERIES = Integer.getInteger("queries", 300);
  private static final int BARRIERS = 4;

  /** A job in batch takes ten times as long as a stream. */
  private static final int BATCH_SHARE = 10;

  private static final int SHOWN_MAX = Integer.getInteger("shown", 3);

  private final SqlSession session =
      new SqlSession(new StreamExecutionEnvironment(), RandomTables.NAMESPACE, UserFunctions.NONE);
  private final List<String> failures = new ArrayList<>();
  private int withRows;
  private int unanswered;

  RandomQueriesTest() {
    RandomTables.INPUTS.forEach(session::declare);
  }

  private interface Trial {
    void run(long seed, String sql, DuckOracle oracle) throws Exception;
  }

  @Test
  void atEveryBarrierOfAStream() throws Exception {
    tryAll(QUERIES, RandomQuery::of, this::inStream);
  }

  @Test
  void inBatch() throws Exception {
    tryAll(Math.max(1, QUERIES / BATCH_SHARE), RandomQuery::of, this::asBatchJob);
  }

  @Test
  void writtenQueriesAtEveryBarrier() throws Exception {
    tryWritten(this::inStream);
  }

  @Test
  @Tag("slow")
  void writtenQueriesInBatch() throws Exception {
    tryWritten(this::asBatchJob);
  }

  private void tryWritten(Trial trial) throws IOException, SQLException {
    List<String> written =
        Resources.readLines(Resources.getResource(RandomQueriesTest.class, "written.txt"), UTF_8)
            .stream()
            .filter(line -> !line.isEmpty() && !line.startsWith("#"))
            .toList();
    tryAll(written.size(), seed -> written.get((int) (seed % written.size())), trial);
  }

  private void tryAll(int queries, LongFunction<String> texts, Trial trial) throws SQLException {
    try (DuckOracle oracle = new DuckOracle()) {
      for (long seed = SEED; seed < SEED + queries; seed++) {
        String sql = texts.apply(seed);
        try {
          trial.run(seed, sql, oracle);
        } catch (Exception | AssertionError e) {
          Throwable cause = Throwables.getRootCause(e);
          if (cause instanceof SQLException && cause.toString().contains("Not implemented Error")) {
            System.out.printf("DuckDB cannot run the query of -Dseed=%d%n", seed);
            unanswered++;
            continue;
          }
          failures.add(
              "-Dseed=%d -Dqueries=1: %s\n%s\n%s"
                  .formatted(
                      seed,
                      Dice.ours(sql),
                      Ascii.truncate(cause.toString(), 1200, "..."),
                      Stream.of(cause.getStackTrace()).limit(queries == 1 ? 40 : 2).toList()));
        }
      }
    }
    if (!failures.isEmpty()) {
      fail(
          "%d failed. The shortest:%n%s",
          failures.size(),
          failures.stream()
              .sorted(Comparator.comparing(failure -> failure.indexOf('\n')))
              .limit(SHOWN_MAX)
              .collect(joining("\n\n")));
    }
    assertThat(unanswered).as("Queries that DuckDB cannot run").isLessThanOrEqualTo(queries / 1000);
    assertThat(withRows).as("Queries that gave rows").isGreaterThanOrEqualTo(queries / 2);
  }

  private Relation plan(String sql) {
    SqlSession.Bound bound = session.bind(Dice.ours(sql));
    return bound.plan(StoredTypes.of(bound.columns()));
  }

  private void inStream(long seed, String sql, DuckOracle oracle) throws Exception {
    Random random = new Dice(seed).random;
    int parallelism = 2 + random.nextInt(2);
    Relation plan = plan(sql);

    // Only without joins is there time for groups of more than a page.
    int size =
        plan.nodes().noneMatch(Relation.Join.class::isInstance) && random.nextInt(3) == 0 ? 200 : 8;
    RandomTables tables = new RandomTables(random, size);
    boolean gaveRows = false;
    try (HarnessJob job = new HarnessJob(SqlJob.wiring(plan, RandomTables.COLUMNS), parallelism)) {
      for (int barrier = 0; barrier < BARRIERS; barrier++) {
        for (RandomTables.Change change : tables.change(barrier == 0 ? 2 * size : 5)) {
          job.send(change.table(), Math.floorMod(change.route(), parallelism), change.row());
        }
        if (barrier == 0 && seed % 3 == 0) {
          // A long load has checkpoints before its tables are whole.
          job.reach(Progress.LOADING);
          job.checkpoint();
          job.failOver();
          job.reach(Progress.WHOLE);
        }
        job.checkpoint();
        oracle.load(tables);
        gaveRows |= compare(job.rows(), sql, oracle, tables);
        if (barrier == seed % (BARRIERS - 1)) {
          job.failOver();
        }
      }
    }
    withRows += gaveRows ? 1 : 0;
  }

  private void asBatchJob(long seed, String sql, DuckOracle oracle) throws Exception {
    RandomTables tables = new RandomTables(new Dice(seed).random, 8);
    tables.change(10);
    tables.change(10);
    StreamExecutionEnvironment env = SqlRig.environment().setParallelism(1 + (int) (seed % 2));
    Feed feed =
        (namespace, table, columns) ->
            BatchRows.project(
                GivenSource.stream(
                    env,
                    RandomTables.COLUMNS,
                    tables.rows(table).stream()
                        .<RowData>map(row -> GenericRowData.of(row.toArray()))
                        .toList()),
                columns);
    BatchSql.Query query =
        new BatchSql(
                env,
                RandomTables.NAMESPACE,
                UserFunctions.NONE,
                RandomTables.INPUTS,
                feed,
                LocalDate.EPOCH)
            .query(Dice.ours(sql));
    List<List<@Nullable Object>> rows = new ArrayList<>();
    query.forEach(row -> rows.add(RowValues.converter(query.columns()).apply(row)));
    oracle.load(tables);
    withRows += compare(rows, sql, oracle, tables) ? 1 : 0;
  }

  /** Returns whether there are rows. */
  private static boolean compare(
      List<? extends List<?>> rows, String sql, DuckOracle oracle, RandomTables tables)
      throws SQLException {
    Multiset<String> ours = HashMultiset.create(DuckOracle.comparable(rows));
    Multiset<String> theirs = HashMultiset.create(oracle.rows(Dice.theirs(sql)));
    if (!ours.equals(theirs)) {
      throw new AssertionError(
          "Only ours: %s\nOnly DuckDB's: %s\nOver %s"
              .formatted(
                  Multisets.difference(ours, theirs),
                  Multisets.difference(theirs, ours),
                  Maps.toMap(
                      RandomTables.NAMES.stream().filter(sql::contains).toList(), tables::rows)));
    }
    return !rows.isEmpty();
  }
}
