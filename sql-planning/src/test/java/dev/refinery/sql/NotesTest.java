package dev.refinery.sql;

import static dev.refinery.sql.TestTables.source;
import static dev.refinery.sql.TestTables.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NotesTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT id, RANK() OVER (ORDER BY qty) AS r FROM o | without PARTITION BY
          SELECT id, SUM(qty) OVER (ORDER BY id) AS s FROM o | without PARTITION BY
          SELECT id, qty / SUM(qty) OVER () AS s FROM o | without PARTITION BY
          SELECT id FROM o WHERE qty > (SELECT AVG(qty) FROM o) | an aggregate
          SELECT id, n FROM o, (SELECT COUNT(*) AS n FROM o) | an aggregate
          SELECT id, DAYOFYEAR(CURRENT_DATE) - DAYOFYEAR(sold) AS age FROM o | CURRENT_DATE
          SELECT id FROM o WHERE sold > CURRENT_DATE - INTERVAL '7' DAY | CURRENT_DATE
          SELECT a.id, b.qty FROM o a CROSS JOIN o b | without a condition
          SELECT buyer, SUM(qty) AS s FROM o GROUP BY buyer |
          SELECT COUNT(*) AS n, CURRENT_DATE AS today FROM o |
          SELECT (SELECT COUNT(*) FROM o) AS a, (SELECT MAX(id) FROM o) AS b |
          SELECT id FROM o ORDER BY qty DESC LIMIT 10 |
          SELECT * FROM (SELECT id, RANK() OVER (ORDER BY qty) AS r FROM o) WHERE r <= 3 |
          SELECT LAG(qty) OVER (ORDER BY id) AS a, LEAD(qty, 2) OVER (ORDER BY id) AS b FROM o |
          SELECT LAG(qty) IGNORE NULLS OVER (ORDER BY id) AS a FROM o |
          SELECT AVG(qty) OVER (ORDER BY id ROWS 6 PRECEDING) AS a FROM o |
          SELECT RANK() OVER (PARTITION BY buyer ORDER BY qty) AS r FROM o |
          SELECT id FROM o a WHERE qty > (SELECT AVG(qty) FROM o b WHERE a.buyer = b.buyer) |
          SELECT a.id FROM o a JOIN o b ON a.qty BETWEEN b.id AND b.qty |
          SELECT id, n FROM o CROSS JOIN (VALUES (1), (2)) AS v (n) |
          SELECT id FROM o WHERE id IN (SELECT qty FROM o) |
          """)
  void aTableThatOneChangeCanRestateGetsOneNote(String sql, String cause) {
    SqlPlanner planner = new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.empty());
    planner.declare(source("o", "id BIGINT, buyer STRING, qty BIGINT, sold DATE"));
    PlannedTables planned = planner.plan(List.of(table("t", sql)));

    assertThat(planned.ready()).hasSize(1);
    assertThat(planned.advice())
        .hasSize(cause == null ? 0 : 1)
        .allSatisfy(note -> assertThat(note.toString()).contains("[whole_table]", cause));
  }
}
