package dev.refinery.sql;

import static dev.refinery.sql.TestTables.PLACE;
import static dev.refinery.sql.TestTables.columns;
import static dev.refinery.sql.TestTables.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Sql;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.session.RowCheck;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlPlannerTest {

  private static final RowType ORDERS =
      columns(
          "id BIGINT, buyer STRING, amount DOUBLE, price DECIMAL(10, 2), sold_at TIMESTAMP(6), gone"
              + " BOOLEAN");

  private final SqlPlanner planner =
      new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.empty());

  SqlPlannerTest() {
    planner.declare(
        new Input("shop", "orders", ORDERS, false, List.of(List.of("id")), true, List.of("id")));
    planner.declare(
        new Input(
            "shop",
            "buyers",
            columns("buyer STRING, city STRING"),
            false,
            List.of(List.of("buyer")),
            true,
            List.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT id, CURRENT_TIMESTAMP AS seen FROM orders | CURRENT_TIMESTAMP
          SELECT id FROM orders WHERE sold_at > LOCALTIMESTAMP - INTERVAL '1' DAY | LOCALTIMESTAMP
          SELECT id, NOW() AS seen FROM orders | NOW
          SELECT id, UNIX_TIMESTAMP() AS seen FROM orders | UNIX_TIMESTAMP
          SELECT id, UUID() AS u FROM orders | UUID
          SELECT o.id FROM orders o JOIN buyers b ON o.buyer = b.buyer AND o.amount > RAND() | RAND
          SELECT id, CAST(sold_at AS TIMESTAMP(9)) AS fine FROM orders | microseconds
          SELECT COUNT(*) OVER (w RANGE 2 PRECEDING) AS n FROM orders WINDOW w AS (ORDER BY sold_at) | a time by intervals
          SELECT COUNT(*) OVER (w RANGE 2 PRECEDING) AS n FROM orders WINDOW w AS (ORDER BY id, amount) | one ordered value
          SELECT COUNT(*) OVER (ORDER BY id ROWS 2 PRECEDING DISALLOW PARTIAL) AS n FROM orders | partial
          """)
  void refusesByNameWhatCouldDifferFromBatch(String sql, String cause) {
    assertThatExceptionOfType(RefineryException.class)
        .isThrownBy(() -> plan(table("t", sql)))
        .withMessageStartingWith("tables/t.sql:1: table t is refused")
        .withMessageContaining(cause)
        .matches(e -> e.exitStatus() == 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, 'CURRENT_TIMESTAMP' AS `UUID`, UNIX_TIMESTAMP(buyer) AS at_second FROM orders;"
            + " -- RAND()",
        "SELECT id FROM orders // RAND()",
        "SELECT /*+ STATE_TTL('orders' = '1d') */ buyer, COUNT(*) AS n FROM orders GROUP BY buyer",
        "SELECT COUNT(*) AS n FROM orders GROUP BY TUMBLE(sold_at, INTERVAL '1' HOUR)",
        "SELECT buyer, SESSION_START(sold_at, INTERVAL '1' HOUR) AS began FROM orders GROUP BY"
            + " buyer, SESSION(sold_at, INTERVAL '1' HOUR)",
        "SELECT id FROM orders UNION ALL SELECT 0",
        "WITH big AS (SELECT * FROM orders WHERE price > 10) SELECT id FROM big ORDER BY id"
      })
  void acceptsWhatIsExact(String sql) {
    assertThat(plan(table("t", sql)).ready()).hasSize(1);
  }

  @Test
  void aFingerprintFollowsThePlanAndNotTheText() {
    String plain =
        fingerprint("SELECT buyer, SUM(price) AS total FROM orders WHERE id > 1 GROUP BY buyer");

    assertThat(
            fingerprint(
                "with o as (select * from orders) -- why\n"
                    + "select buyer, sum(o.price) total from o where id > 1 group by 1"))
        .isEqualTo(plain);
    assertThat(
            fingerprint(
                "SELECT buyer, SUM(price) AS total FROM orders WHERE id > 2 GROUP BY buyer"))
        .isNotEqualTo(plain);
  }

  private static String fingerprint(String sql) {
    return new SqlPlannerTest().plan(table("t", sql)).ready().get(0).fingerprint();
  }

  @Test
  void ordersTablesByWhatTheyReadAndReadsOnlyNamedColumns() {
    List<TablePlan> plans =
        plan(
                table("b", "SELECT a AS b FROM a"),
                table("a", "SELECT price AS a, id AS b FROM orders WHERE gone"))
            .ready();

    assertThat(plans).extracting(TablePlan::name).containsExactly("a", "b");
    assertThat(plans.get(0).reads().get("orders").getFieldNames())
        .containsExactlyInAnyOrder("id", "price", "gone");
  }

  @Test
  void refusesACircle() {
    assertThatThrownBy(() -> plan(table("a", "SELECT x FROM b"), table("b", "SELECT x FROM a")))
        .hasMessageContaining("a reads b reads a");
  }

  @Test
  void aTableWaitsForAColumnThatASourceMayYetShowAndSoDoItsDependants() {
    PlannedTables tables =
        plan(table("b", "SELECT * FROM a"), table("a", "SELECT id,\n amuont FROM orders"));

    assertThat(tables.ready()).isEmpty();
    assertThat(tables.waiting()).extracting(Waiting::table).containsExactly("a", "b");
    assertThat(tables.waiting().get(0).reason())
        .contains("\"amuont\" (tables/t.sql:2)", "Did you mean \"amount\"?");
  }

  @Test
  void aJoinWaitsForAColumnThatOnlyItsOtherSideHas() {
    assertThat(plan(table("t", "SELECT o.id FROM orders o JOIN buyers b ON o.id = b.id")).waiting())
        .extracting(Waiting::table)
        .containsExactly("t");
  }

  @Test
  void aMistakeNamesItsLineAndTheNearestName() {
    assertThatThrownBy(() -> plan(table("t", "SELECT id\nFROM ordres")))
        .hasMessage(
            "tables/t.sql:2: table t: there is no table \"ordres\". Did you mean \"orders\"?");
  }

  @Test
  void aBareNullIsToldToTakeAType() {
    assertThatThrownBy(() -> plan(table("t", "SELECT id, NULL AS nothing FROM orders")))
        .hasMessageContaining("CAST(NULL AS STRING)");
  }

  @Test
  void aSyntaxErrorNamesItsLine() {
    assertThatThrownBy(() -> plan(table("t", "SELECT id,\n\n value FROM orders")))
        .hasMessageStartingWith("tables/t.sql:3: table t: syntax error");
  }

  @Test
  void aConditionIsTrueFalseOrUnknown() {
    RowCheck check = ready("price BETWEEN 1 AND 5 AND buyer IN ('a', 'b') AND id > 0 -- why");

    assertThat(check.test(order("a", "2.50"))).isTrue();
    assertThat(check.test(order("c", "2.50"))).isFalse();
    assertThat(check.test(order(null, "2.50"))).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "buyer LIKE 'a%'",
        "REGEXP(buyer, '^[a-z]$')",
        "COALESCE(amount, 1) > 0",
        "NOT COALESCE(gone, FALSE)",
        "sold_at > '2020-01-01'",
        "sold_at > TIMESTAMP '2020-01-01 00:00:00'",
        "YEAR(sold_at) = 2031",
        "CHAR_LENGTH(TRIM(buyer)) > 0",
        "CASE WHEN gone THEN FALSE ELSE price * 2 = 5 END",
        "id IN (1, 2, 3) AND buyer NOT IN ('x', 'long')",
        "gone IS NOT TRUE",
        "CHAR_LENGTH(SURROGATE_KEY(id)) = 32",
        "TRUE"
      })
  void aConditionCanUseFlinksFunctions(String condition) {
    assertThat(ready(condition).test(order("a", "2.50"))).isTrue();
  }

  @Test
  void aConditionMustBeRepeatableAndBoolean() {
    assertThatThrownBy(() -> ready("sold_at < LOCALTIMESTAMP"))
        .hasMessageContaining("LOCALTIMESTAMP");
    assertThatThrownBy(() -> ready("price")).hasMessageContaining("not TRUE or FALSE");
    assertThat(planner.condition("orders", ORDERS, "rule", new Sql("colour = 'red'", PLACE)))
        .isInstanceOf(SqlPlanner.Condition.Waits.class);
  }

  private RowCheck ready(String condition) {
    return ((SqlPlanner.Condition.Ready)
            planner.condition(
                "orders", ORDERS, "rule " + condition.hashCode(), new Sql(condition, PLACE)))
        .check();
  }

  private static RowData order(String buyer, String price) {
    return GenericRowData.of(
        1L,
        StringData.fromString(buyer),
        null,
        DecimalData.fromBigDecimal(new BigDecimal(price), 10, 2),
        TimestampData.fromLocalDateTime(LocalDateTime.of(2031, 3, 4, 5, 6)),
        null);
  }

  private PlannedTables plan(DerivedTable... tables) {
    return planner.plan(List.of(tables));
  }
}
