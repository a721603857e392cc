package dev.refinery.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Reference;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Rule;
import dev.refinery.model.Sql;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.KeyColumns;
import dev.refinery.sql.schema.Waiting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IntegrityPlannerTest {
  private static final Place PLACE = TestTables.PLACE;
  private static final String IDS = "SELECT id, buyer FROM orders";

  private final Map<String, String> fixed = new HashMap<>();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          byer      | names "byer", which its SQL does not select. Did you mean "buyer"?
          note      | compare "note", which is STRING, with the key "id", which is BIGINT. Give them one
          items.sku | compare "items", which is ARRAY
          id note   | has the columns [id, note], but the key of orders is [id]
          """)
  void refusesColumnsThatCannotBeAKey(String columns, String message) {
    Reference reference = new Reference(PLACE, List.of(columns.split(" ", -1)), "orders", false);

    assertThatThrownBy(
            () ->
                planner("")
                    .plan(
                        List.of(
                            table("t", "SELECT id, buyer, note, items FROM orders", reference))))
        .isInstanceOf(RefineryException.class)
        .hasMessageContainingAll("tables/t.sql:1: the reference of t to orders", message);
  }

  @Test
  void aHoldReadsItsParentAndAPlainReferenceDoesNot() {
    DerivedTable reader = table("reader", "SELECT id FROM t");

    assertThat(planner("").plan(List.of(table("t", IDS, to("reader", false)), reader)).links())
        .extracting(Link::parent)
        .containsExactly("reader");
    assertThatThrownBy(() -> planner("").plan(List.of(table("t", IDS, to("reader", true)), reader)))
        .hasMessageContainingAll("t reads reader reads t", "\"hold\"");
    List<TablePlan> ready =
        planner("").plan(List.of(table("t", IDS, to("other", true)), table("other", IDS))).ready();
    assertThat(ready).extracting(TablePlan::name).containsExactly("other", "t");
    assertThat(ready.get(1).reads()).containsOnlyKeys("orders", "other");
  }

  @Test
  void aWaitingParentIsNotTakenForAnEmptyOne() {
    SqlPlanner planner = planner("");
    planner.declare(new Waiting("stalled", "a column."));
    planner.declare(new Waiting("unseen", "a column.").asEmpty());
    planner.declare("orders", List.of(new Reference(PLACE, List.of("payer"), "orders", false)));

    PlannedTables planned =
        planner.plan(
            List.of(
                table("held", IDS, to("stalled", true)),
                table("listed", IDS, to("stalled", false)),
                table("early", IDS, to("unseen", true))));

    assertThat(planned.ready()).extracting(TablePlan::name).containsExactly("listed", "early");
    assertThat(planned.links()).extracting(Link::child).containsExactly("early");
    assertThat(planned.waiting())
        .extracting(Waiting::table)
        .containsExactly(
            "held", "the reference of orders to orders", "the reference of listed to stalled");
  }

  @Test
  void aRuleWaitsOnlyForAColumnThatAStarCanBring() {
    assertThatThrownBy(() -> planner(", paid BOOLEAN").plan(List.of(paid(IDS))))
        .hasMessageContaining("the rule r of t names \"paid\", which its SQL does not select.");

    String star = "SELECT * FROM orders";
    fixed.put("t", planner("").plan(List.of(table("t", star))).ready().get(0).fixed().toJson());
    assertThat(planner("").plan(List.of(paid(star))).waiting())
        .singleElement()
        .satisfies(waiting -> assertThat(waiting.reason()).contains("\"paid\""));
    assertThat(planner(", paid BOOLEAN").plan(List.of(paid(star))).ready().get(0).checks().rules())
        .hasSize(1);
  }

  private SqlPlanner planner(String moreColumns) {
    SqlPlanner planner =
        new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.ofNullable(fixed.get(table)));
    RowType columns =
        TestTables.columns(
            "id BIGINT, buyer DOUBLE, note STRING, items ARRAY<ROW<sku BIGINT>>" + moreColumns);
    planner.declare(
        new Input("shop", "orders", columns, false, List.of(), true, List.of())
            .withKey(KeyColumns.of(List.of("id"))));
    return planner;
  }

  private static Reference to(String parent, boolean hold) {
    return new Reference(PLACE, List.of("buyer"), parent, hold);
  }

  private static DerivedTable table(String name, String sql, Reference... references) {
    return table(name, sql, List.of(), List.of(references));
  }

  private static DerivedTable paid(String sql) {
    return table(
        "t", sql, List.of(new Rule("r", new Sql("paid", PLACE), Rule.OnFail.WARN)), List.of());
  }

  private static DerivedTable table(
      String name, String sql, List<Rule> rules, List<Reference> references) {
    return new DerivedTable(
        name, PLACE, new Sql(sql, PLACE), List.of("id"), List.of(), rules, references, List.of());
  }
}
