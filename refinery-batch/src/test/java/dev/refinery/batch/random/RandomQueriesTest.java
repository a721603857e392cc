package dev.refinery.batch.random;
import com.google.common.collect.Multisets;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;

import java.util.ArrayList;
import com.google.common.base.Ascii;
import dev.refinery.batch.sql.BatchSql;
import org.apache.flink.streaming.api.datastream.DataStream;
import dev.refinery.sql.session.Feed;
import org.apache.flink.table.data.GenericRowData;
import dev.refinery.batch.source.GivenSource;
import dev.refinery.runtime.testing.HarnessJob;
import java.util.List;
import com.google.common.collect.Maps;
import org.jspecify.annotations.Nullable;
import dev.refinery.runtime.sql.PlanWiring;
import dev.refinery.runtime.sql.Projection;
import java.util.Random;
import dev.refinery.sql.algebra.Relation;
import org.apache.flink.table.data.RowData;
import dev.refinery.rows.RowValues;
import java.sql.SQLException;
import dev.refinery.batch.sql.SqlRig;
import dev.refinery.sql.session.SqlSession;
import dev.refinery.sql.schema.StoredTypes;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import dev.refinery.runtime.sql.StreamingSql;
import org.junit.jupiter.api.Test;
import com.google.common.base.Throwables;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.functions.UserFunctions;
import static org.assertj.core.api.Assertions.assertThat;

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

  private static final int FAILURES_MAX = 12;

  private final SqlSession session = new SqlSession(new StreamExecutionEnvironment(), RandomTables.NAMESPACE, UserFunctions.NONE);
  private final List<String> failures = new ArrayList<>();
  private int withRows;

  RandomQueriesTest() { RandomTables.INPUTS.forEach(session::declare); }

  private interface Trial { void run(long seed, String sql, DuckOracle oracle) throws Exception; }

  @Test
  void atEveryBarrierOfAStream() throws Exception { tryAll(QUERIES, this::inStream); }

  @Test
  void inBatch() throws Exception { tryAll(Math.max(1, QUERIES / BATCH_SHARE), this::asBatchJob); }

  private void tryAll(int queries, Trial trial) throws SQLException {
    try (DuckOracle oracle = new DuckOracle()) {
      for (long seed = SEED; seed < SEED + queries && failures.size() < FAILURES_MAX; seed++) {
        String sql = RandomQuery.of(seed);
        try {
          trial.run(seed, sql, oracle);
        } catch (Exception | AssertionError e) {
          Throwable cause = Throwables.getRootCause(e);
          failures.add("-Dseed=%d -Dqueries=1: %s\n%s\n%s".formatted(seed, Dice.ours(sql), Ascii.truncate(cause.toString(), 1200, "..."), Stream.of(cause.getStackTrace()).limit(queries == 1 ? 40 : 2).toList()));
        }
      }
    }
    assertThat(String.join("\n\n", failures)).isEmpty();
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
    RandomTables tables = new RandomTables(random);
    boolean gaveRows = false;
    try (HarnessJob job = new HarnessJob(env -> wire(env, plan), parallelism)) {
      for (int barrier = 0; barrier < BARRIERS; barrier++) {
        for (RandomTables.Change change : tables.change(barrier == 0 ? 10 : 5)) {
          job.send(change.table(), Math.floorMod(change.route(), parallelism), change.row());
        }
        job.checkpoint();
        oracle.load(tables);
        gaveRows |= compare(job.rows(), sql, oracle, tables);
        if (barrier == seed % (BARRIERS - 1)) { job.failOver(); }
      }
    }
    withRows += gaveRows ? 1 : 0;
  }

  private static DataStream<RowData> wire(StreamExecutionEnvironment env, Relation plan) {
    Feed feed = (namespace, table, columns) -> Projection.attach(HarnessJob.input(env, table, RandomTables.COLUMNS), columns);
    return new PlanWiring("t", feed, new StreamingSql(env, RandomTables.NAMESPACE, feed)).changelog(plan, Types.row(plan.columns()));
  }

  private void asBatchJob(long seed, String sql, DuckOracle oracle) throws Exception {
    RandomTables tables = new RandomTables(new Dice(seed).random);
    tables.change(10);
    tables.change(10);
    StreamExecutionEnvironment env = SqlRig.environment("BATCH");
    Feed feed = (namespace, table, columns) -> Projection.attach(GivenSource.stream(env, RandomTables.COLUMNS, tables.rows(table).stream().<RowData>map(row -> GenericRowData.of(row.toArray())).toList()), columns);
    BatchSql.Query query = new BatchSql(env, RandomTables.NAMESPACE, UserFunctions.NONE, RandomTables.INPUTS, feed).query(Dice.ours(sql));
    List<List<@Nullable Object>> rows = new ArrayList<>();
    query.forEach(row -> rows.add(RowValues.converter(query.columns()).apply(row)));
    oracle.load(tables);
    withRows += compare(rows, sql, oracle, tables) ? 1 : 0;
  }

  /** Returns whether there are rows. */
  private static boolean compare(List<? extends List<?>> rows, String sql, DuckOracle oracle, RandomTables tables) throws SQLException {
    Multiset<String> ours = HashMultiset.create(DuckOracle.comparable(rows));
    Multiset<String> theirs = HashMultiset.create(oracle.rows(Dice.theirs(sql)));
    if (!ours.equals(theirs)) {
      throw new AssertionError("Only ours: %s\nOnly DuckDB's: %s\nOver %s".formatted(Multisets.difference(ours, theirs), Multisets.difference(theirs, ours), Maps.toMap(RandomTables.NAMES.stream().filter(sql::contains).toList(), tables::rows)));
    }
    return !rows.isEmpty();
  }
}
