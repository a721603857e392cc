package dev.refinery.runtime.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.runtime.testing.SqlJob;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.StoredTypes;
import dev.refinery.sql.session.SqlSession;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the generated queries are too small or too tame for. */
class PlanWiringTest {
  private static final RowType COLUMNS = JobTables.columns("id BIGINT, n BIGINT");

  @Test
  void aLoadBeyondItsBuffersGivesEachGroupOnce() throws Exception {
    try (HarnessJob job = job("SELECT id, SUM(n) FROM t GROUP BY id")) {
      for (long row = 0; row < 260_000; row++) {
        job.send("t", GenericRowData.of(row % 130_000, 1L));
      }
      job.checkpoint();

      assertThat(job.changes()).isEqualTo(130_000);
      assertThat(job.rows().stream().map(row -> row.get(1)).distinct()).containsExactly(2L);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT id, LAG(id) OVER (ORDER BY n) FROM t                                    | 3
          SELECT id, SUM(n) OVER (ORDER BY id) FROM t                                    | 1
          SELECT id, SUM(n) OVER (ORDER BY n ROWS 2 PRECEDING) FROM t                    | 5
          SELECT id, MAX(n) OVER () FROM t                                               | 1
          SELECT id FROM t ORDER BY n DESC LIMIT 3                                       | 0
          """)
  void oneMoreRowOfALargeGroupChangesFewOthers(String sql, int changes) throws Exception {
    try (HarnessJob job = job(sql)) {
      for (long id = 0; id < 5000; id++) {
        job.send("t", GenericRowData.of(id, 2 * id));
      }
      job.checkpoint();
      job.failOver();
      int before = job.changes();
      job.send("t", GenericRowData.of(5000L, 3001L));
      job.checkpoint();

      assertThat(job.changes() - before).isEqualTo(changes);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT 100 / n FROM t                                                  | Division by zero
          SELECT a.id FROM t a LEFT JOIN t b ON a.id = b.id AND a.n / b.n > 0    | Division by zero
          SELECT SUM(9223372036854775806 - n) FROM t                             | overflow
          SELECT SUM(9223372036854775806 - n) OVER (ORDER BY id) FROM t          | overflow
          SELECT (SELECT n FROM t)                                               | has 2 rows
          """)
  void aRowThatFailsIsReportedAtEachBarrierUntilItGoes(String sql, String cause) throws Exception {
    try (HarnessJob job = job(sql)) {
      List<WriterReport> reports = job.reports();
      job.send("t", GenericRowData.of(1L, 5L));
      job.send("t", GenericRowData.of(2L, 0L));
      job.send("t", GenericRowData.ofKind(RowKind.DELETE, 2L, 0L));
      job.checkpoint();
      List<List<Object>> good = job.rows();
      assertThat(good).hasSize(1);
      assertThat(reports).isEmpty();

      job.send("t", GenericRowData.of(2L, 0L));
      job.checkpoint();
      job.failOver();
      job.checkpoint();
      assertThat(reports)
          .hasSize(2)
          .allSatisfy(report -> assertThat(report.toString()).contains(cause, "shop.result"));

      reports.clear();
      job.send("t", GenericRowData.ofKind(RowKind.DELETE, 2L, 0L));
      job.checkpoint();
      assertThat(reports).isEmpty();
      assertThat(job.rows()).isEqualTo(good);
    }
  }

  @Test
  void manySubqueriesAndWindowsMakeAPlanOfTheirSize() {
    String items =
        IntStream.range(0, 30)
            .mapToObj(
                i ->
                    "(SELECT COUNT(*) FROM t b WHERE b.n < a.id + %d), SUM(n) OVER (PARTITION BY id + %<d)"
                        .formatted(i))
            .collect(joining(", "));

    assertThat(plan("SELECT " + items + " FROM t a").nodes().limit(2000).count()).isLessThan(2000);
  }

  private static Relation plan(String sql) {
    SqlSession session =
        new SqlSession(new StreamExecutionEnvironment(), "shop", UserFunctions.NONE);
    session.declare(Input.of("shop", "t", COLUMNS));
    SqlSession.Bound bound = session.bind(sql);
    return bound.plan(StoredTypes.of(bound.columns()));
  }

  private static HarnessJob job(String sql) throws Exception {
    return new HarnessJob(SqlJob.wiring(plan(sql), COLUMNS));
  }
}
