package dev.refinery.batch.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.DerivedTable;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FixedColumnsTest {
  private static final String BEFORE =
      "id BIGINT, home ROW<city STRING>, parts ARRAY<ROW<n BIGINT>>";
  private static final String AFTER =
      "tier STRING, id BIGINT, home ROW<city STRING, zip STRING>, parts ARRAY<ROW<n DOUBLE, unit"
          + " STRING>>";

  private final Map<String, String> stored = new HashMap<>();

  @Test
  void theSqlGoesOnSeeingWhatItFirstSawWithWiderNumbers() throws Exception {
    DerivedTable[] tables = {
      SqlRig.table("whole", "SELECT * FROM items"),
      SqlRig.table("homes", "SELECT DISTINCT home FROM items"),
      SqlRig.table(
          "inner_star",
          "SELECT COUNT(*) AS n, home.city AS city FROM (SELECT DISTINCT * FROM items) AS i GROUP"
              + " BY home.city"),
      SqlRig.table("elements", "SELECT p.*, i.home.* FROM items i, UNNEST(i.parts) AS p"),
      SqlRig.table("both_sides", "SELECT * FROM items UNION SELECT id, home, parts FROM items")
    };
    plan(items(BEFORE), tables);

    List<TablePlan> plans = plan(items(AFTER), tables);

    SqlRig rig =
        new SqlRig(
            UserFunctions.NONE,
            items(AFTER),
            """
            ["gold", 1, ["Oslo", "0150"], [[1.5, "kg"]]]
            ["tin", 1, ["Oslo", "0151"], [[1.5, "g"]]]
            ["tin", 2, ["Rome", null], null]
            -["tin", 2, ["Rome", null], null]
            """
                .lines()
                .toList());
    String row = "[1,{'city':'Oslo'},[{'n':1.5}]]";
    Map<String, List<String>> expected =
        Map.of(
            "whole", List.of(row, row),
            "homes", List.of("[{'city':'Oslo'}]"),
            "inner_star", List.of("[1,'Oslo']"),
            "elements", List.of("[1.5,'Oslo']", "[1.5,'Oslo']"),
            "both_sides", List.of(row));
    assertThat(rig.stream(plans)).isEqualTo(expected);
    assertThat(rig.batch(plans)).isEqualTo(expected);
  }

  @Test
  void changedSqlSeesAllColumnsButCommentsAndLayoutAreNoChange() {
    names(items(BEFORE), "SELECT *\nFROM items");

    assertThat(names(items(AFTER), "select * -- all\r\n  FROM `items` // of them\r\n"))
        .containsExactly("id", "home", "parts");
    assertThat(names(items(AFTER), "SELECT * FROM items WHERE id > 0"))
        .containsExactly("tier", "id", "home", "parts");
  }

  @Test
  void aNewColumnMakesNoNameAmbiguous() {
    DerivedTable[] tables = {
      SqlRig.table("t", "SELECT tier FROM items i JOIN ranks r ON i.id = r.id"),
      SqlRig.table("ranks", "SELECT id, 'gold' AS tier FROM items")
    };
    List<String> before = plan(items(BEFORE), tables).stream().map(TablePlan::fingerprint).toList();

    assertThat(plan(items(AFTER), tables)).extracting(TablePlan::fingerprint).isEqualTo(before);
  }

  @Test
  void aTableIsPlannedAfreshOnceOneOfItsColumnsIsGone() {
    names(items("id BIGINT, town STRING"), "SELECT * FROM items");

    assertThat(names(items("id BIGINT, city STRING"), "SELECT * FROM items"))
        .containsExactly("id", "city");
  }

  @Test
  void nothingIsFixedOverASourceThatHasHadNoRecord() {
    DerivedTable[] tables = {
      SqlRig.table("a", "SELECT * FROM items"),
      SqlRig.table("b", "SELECT * FROM a"),
      SqlRig.table("c", "SELECT home FROM b")
    };
    assertThat(plan(items("id BIGINT").asProvisional(), tables))
        .extracting(TablePlan::name)
        .containsExactly("a", "b");
    plan(items(BEFORE), tables);

    assertThat(plan(items(AFTER), tables))
        .extracting(table -> String.join(" ", table.columns().getFieldNames()))
        .containsExactly("id home parts", "id home parts", "home");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT home.zip FROM items",
        "SELECT i.home.zip FROM items i",
        "SELECT work_place.zip FROM items",
        "SELECT i.work_place.zip FROM items i",
        "SELECT parts[1].unit FROM items",
        "SELECT p.unit FROM items i, UNNEST(i.parts) AS p",
        "SELECT p.n FROM items i, UNNEST(i.spares) AS p"
      })
  void aTableWaitsForAFieldAtAnyDepth(String sql) {
    assertThat(plan(items(BEFORE), SqlRig.table("t", sql))).isEmpty();
    assertThat(
            plan(
                items(
                    AFTER + ", work_place ROW<zip STRING>, spares ARRAY<ROW<n BIGINT, m BIGINT>>"),
                SqlRig.table("t", sql)))
        .hasSize(1);
  }

  @Test
  void onlyAStarThatStandsForColumnsCanBringMore() {
    assertThat(
            List.of("select /* all */ * FROM t", "SELECT a, -- and\n* FROM t", "SELECT t.* FROM t"))
        .allMatch(sql -> Outline.of(sql).selectsStar());
    assertThatThrownBy(
            () ->
                plan(
                    items("id BIGINT").asProvisional(),
                    SqlRig.table("a", "SELECT /* , * */ COUNT(*) * 2 AS n, '.*' AS s FROM items"),
                    SqlRig.table("b", "SELECT m FROM a")))
        .hasMessageContaining("Column 'm' not found");
  }

  @Test
  void theOnlyFieldOfAnElementHasToBeNamed() {
    SqlPlanner planner = new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.empty());
    planner.declare(items(BEFORE));

    assertThat(
            planner
                .plan(List.of(SqlRig.table("t", "SELECT p.n FROM items, UNNEST(parts) AS p")))
                .waiting())
        .singleElement()
        .extracting(Waiting::reason)
        .asString()
        .contains("AS t (n)");
    assertThat(names(items(BEFORE), "SELECT p.n FROM items, UNNEST(parts) AS p (n)"))
        .containsExactly("n");
    assertThat(names(items(AFTER), "SELECT p.n FROM items, UNNEST(parts) AS p (n)"))
        .containsExactly("n");
  }

  private List<String> names(Input input, String sql) {
    return plan(input, SqlRig.table("t", sql)).get(0).columns().getFieldNames();
  }

  private List<TablePlan> plan(Input input, DerivedTable... tables) {
    SqlPlanner planner =
        new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.ofNullable(stored.get(table)));
    planner.declare(input);
    List<TablePlan> plans = planner.plan(List.of(tables)).ready();
    plans.forEach(plan -> stored.put(plan.name(), plan.fixed().toJson()));
    return plans;
  }

  private static Input items(String columns) {
    return new Input("shop", "items", SqlRig.columns(columns), false, List.of(), true, List.of());
  }
}
