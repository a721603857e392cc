package dev.refinery.sql;

import static dev.refinery.sql.TestTables.source;
import static dev.refinery.sql.TestTables.table;
import static dev.refinery.sql.TestTables.view;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.hash.Hashing;
import dev.refinery.model.Advice;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Problem;
import dev.refinery.model.RefineryException;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Waiting;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ViewsAndStarsTest {
  private final Map<String, String> stored = new HashMap<>();
  private String fields = "id BIGINT, qty BIGINT, home ROW<city STRING>";

  @Test
  void aReaderHasThePlanThatItWouldHaveWithTheViewsSqlAsItsOwn() {
    TablePlan direct =
        plan(table(
                "t", "SELECT id FROM (SELECT * FROM (SELECT id, qty FROM orders) WHERE qty > 1)"))
            .ready()
            .get(0);

    assertThat(
            plan(
                    table("t", "SELECT id FROM b"),
                    view("b", "SELECT * FROM a WHERE qty > 1"),
                    view("a", "SELECT id, qty FROM orders"))
                .ready())
        .singleElement()
        .extracting(TablePlan::fingerprint)
        .isEqualTo(direct.fingerprint());
  }

  @Test
  void aViewMayHaveTypesThatNoTableCouldStore() {
    assertThat(
            columns(
                view(
                    "v",
                    "SELECT id, INTERVAL '1' DAY AS span, CAST(qty AS TIMESTAMP(9)) IS NULL AS b"
                        + " FROM (SELECT id, CAST(qty AS STRING) AS qty FROM orders)"),
                table("t", "SELECT DATE '2020-01-01' + span AS next_day FROM v")))
        .containsExactly("next_day");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT id FORM orders | syntax error",
        "SELECT id FROM ordres | orders",
        "SELECT id, RAND() AS r FROM orders | RAND",
        "SELECT id FROM v | circle",
        "SELECT id FROM w | circle"
      })
  void aViewsMistakeIsReportedOnceAtTheView(String sql, String cause) {
    RefineryException refusal =
        catchThrowableOfType(
            RefineryException.class,
            () ->
                plan(
                    view("v", sql),
                    view("w", "SELECT id FROM v"),
                    table("t", "SELECT id FROM w"),
                    table("u", "SELECT id FROM v")));

    assertThat(refusal.problems())
        .singleElement()
        .extracting(Problem::toString)
        .asString()
        .contains("tables/v.sql", cause);
  }

  @Test
  void readersWaitWithAViewAndForWhatItsStarMayBring() {
    PlannedTables planned =
        plan(
            view("v", "SELECT id, gift FROM orders"),
            table("t", "SELECT id FROM v"),
            view("everything", "SELECT * FROM orders"),
            table("u", "SELECT gift FROM everything"));

    assertThat(planned.ready()).isEmpty();
    assertThat(planned.waiting()).extracting(Waiting::table).containsExactly("v", "t", "u");
    assertThatRefusal(view("v", "SELECT id FROM orders"), table("t", "SELECT qty FROM v"));
  }

  @Test
  void aLongChainOfViewsIsPlanned() {
    List<DerivedTable> chain =
        new ArrayList<>(
            List.of(table("t", "SELECT * FROM v30"), view("v0", "SELECT id FROM orders")));
    for (int i = 1; i <= 30; i++) {
      chain.add(view("v" + i, "SELECT id + 1 AS id FROM v" + (i - 1)));
    }

    assertThat(columns(chain.toArray(DerivedTable[]::new))).containsExactly("id");
  }

  @Test
  void aStarFollowsADerivedTableAndAView() {
    DerivedTable reader = table("t", "SELECT * FROM a");
    plan(table("a", "SELECT id FROM orders"), reader);

    assertThat(columns(table("a", "SELECT id, qty FROM orders"), reader))
        .containsExactly("id", "qty");
    assertThat(columns(view("a", "SELECT id FROM orders"), reader)).containsExactly("id");
    assertThat(columns(view("a", "SELECT id, home FROM orders"), reader))
        .containsExactly("id", "home");
  }

  @Test
  void aDerivedTablesNewColumnBreaksNoReader() {
    DerivedTable reader = table("t", "SELECT qty FROM a JOIN orders o ON a.id = o.id");
    plan(table("a", "SELECT id FROM orders"), reader);

    assertThat(columns(table("a", "SELECT id, qty FROM orders"), reader)).containsExactly("qty");
  }

  @Test
  void aStarOverASourceStaysFixedUntilItsViewIsEdited() {
    DerivedTable[] tables = {
      view("v", "SELECT * FROM orders"),
      table("narrow", "SELECT id FROM orders"),
      table("t", "SELECT * FROM v")
    };
    assertThat(plan(tables).advice()).isEmpty();
    fields = "id BIGINT, qty BIGINT, home ROW<city STRING, zip STRING>, gift BOOLEAN";

    assertThat(columns(tables)).containsExactly("id", "qty", "home");
    assertThat(plan(tables).advice())
        .extracting(Advice::message)
        .containsExactly(
            "t leaves out the newer fields home.zip, gift. To take them in: refinery rebuild t");
    tables[0] = view("v", "SELECT * FROM orders WHERE id > 0");
    assertThat(columns(tables)).containsExactly("id", "qty", "home", "gift");
  }

  @Test
  void columnsThatTheFirstReleaseFixedStayFixed() {
    String sql = "SELECT * FROM orders";
    stored.put(
        "t",
        "{\"sql\":\"%s\",\"columns\":[\"id\"],\"inputs\":{\"orders\":{\"id\":{}}}}"
            .formatted(Hashing.murmur3_128().hashString(sql, StandardCharsets.UTF_8)));

    assertThat(columns(table("t", sql))).containsExactly("id");
  }

  @Test
  void viewsThatDoubleWithEachLinkAreRefusedOnce() {
    List<DerivedTable> chain = new ArrayList<>(List.of(view("v0", "SELECT id FROM orders")));
    for (int i = 0; i < 30; i++) {
      chain.add(view("v" + (i + 1), "TABLE v%d UNION ALL TABLE v%<d".formatted(i)));
    }

    assertThat(
            catchThrowableOfType(
                    RefineryException.class, () -> plan(chain.toArray(DerivedTable[]::new)))
                .problems())
        .singleElement()
        .extracting(Problem::message)
        .asString()
        .contains("Store some of them");
  }

  private void assertThatRefusal(DerivedTable... tables) {
    assertThat(catchThrowableOfType(RefineryException.class, () -> plan(tables)))
        .hasMessageContaining("Column 'qty' not found");
  }

  /** Of the last table that is planned. */
  private List<String> columns(DerivedTable... tables) {
    List<TablePlan> ready = plan(tables).ready();
    return ready.get(ready.size() - 1).columns().getFieldNames();
  }

  private PlannedTables plan(DerivedTable... tables) {
    SqlPlanner planner =
        new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.ofNullable(stored.get(table)));
    planner.declare(source("orders", fields));
    PlannedTables planned = planner.plan(List.of(tables));
    planned.ready().forEach(plan -> stored.put(plan.name(), plan.fixed().toJson()));
    return planned;
  }
}
