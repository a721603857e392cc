package dev.refinery.batch.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetractionsTest {
  private static final String RANKED =
      "(SELECT id, buyer, ROW_NUMBER() OVER (PARTITION BY buyer ORDER BY id) AS n FROM buys)";
  private static final String COUNTS = "(SELECT buyer, COUNT(*) AS n FROM buys GROUP BY buyer)";

  @Test
  void aTopNThatSkipsRowsLosesThoseThatAreDeleted() throws Exception {
    List<String> changes =
        List.of(
            "[1,7]", "[3,7]", "[5,7]", "[2,7]", "-[2,7]", "[8,9]", "[9,9]", "-[9,9]", "[4,7]",
            "-[1,7]");
    List<TablePlan> tables =
        plan(
            false,
            "SELECT id FROM " + RANKED + " WHERE n = 2",
            "SELECT id, n FROM " + RANKED + " WHERE n BETWEEN 2 AND 3",
            "SELECT id FROM " + RANKED + " WHERE n > 1 AND n <= 3",
            "SELECT id FROM buys ORDER BY id LIMIT 2 OFFSET 2");

    Map<String, List<String>> rows =
        new SqlRig(UserFunctions.NONE, buys(false), changes).stream(tables);

    assertThat(rows.get("t0")).containsExactly("[4]");
    assertThat(rows.get("t1")).containsExactlyInAnyOrder("[4,2]", "[5,3]");
    assertThat(rows.get("t2")).containsExactlyInAnyOrder("[4]", "[5]");
    assertThat(rows.get("t3")).containsExactlyInAnyOrder("[5]", "[8]");
  }

  @Test
  void onlyCountsOfArrivingRowsAreRankedWithoutRetractions() {
    List<TablePlan> tables =
        plan(
            true,
            "SELECT buyer, n FROM " + COUNTS + " ORDER BY n DESC, buyer LIMIT 2",
            "SELECT buyer, CAST(n AS STRING) AS s FROM "
                + COUNTS
                + " ORDER BY s DESC, buyer LIMIT 2",
            "SELECT buyer, MIN(id) AS m FROM buys GROUP BY buyer ORDER BY m, buyer LIMIT 2");

    assertThat(tables)
        .extracting(table -> table.compiled().contains("\"type\":\"UpdateFast\""))
        .containsExactly(true, false, false);
  }

  @Test
  void aJoinDoesNotTakeTheRowsOfATopNToHaveAKey() {
    String grouped = "(SELECT buyer, id, SUM(id) AS total FROM buys GROUP BY buyer, id)";
    String ranked =
        "(SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY buyer ORDER BY total, id) AS n"
            + " FROM "
            + grouped
            + ") WHERE n <= 3)";
    String join =
        "SELECT a.id, a.total FROM %s a JOIN buys b ON a.buyer = b.buyer AND a.total < b.id";

    assertThat(plan(false, join.formatted(grouped), join.formatted(ranked)))
        .extracting(table -> table.compiled().contains("leftUpsertKeys"))
        .containsExactly(true, false);
  }

  @Test
  void aLimitThatCanChangeIsRefused() {
    assertThatThrownBy(() -> plan(false, "SELECT id FROM " + RANKED + " WHERE n <= id"))
        .hasMessageContaining("compared with a column");
  }

  private static Input buys(boolean appendOnly) {
    return new Input(
        "shop",
        "buys",
        SqlRig.columns("id BIGINT, buyer BIGINT"),
        appendOnly,
        List.of(List.of("id")),
        false,
        List.of());
  }

  private static List<TablePlan> plan(boolean appendOnly, String... queries) {
    SqlPlanner planner = new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.empty());
    planner.declare(buys(appendOnly));
    return planner
        .plan(
            IntStream.range(0, queries.length)
                .mapToObj(i -> SqlRig.table("t" + i, queries[i]))
                .toList())
        .ready();
  }
}
