package dev.refinery.batch.sql;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

import com.google.common.collect.Lists;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UnnestTest {
  private static final Input CUSTOMERS =
      new Input(
          "shop",
          "customers",
          SqlRig.columns(
              "id BIGINT, tags ARRAY<STRING>, orders ARRAY<ROW<oid BIGINT, items ARRAY<ROW<sku"
                  + " STRING, qty BIGINT>>>>"),
          false,
          List.of(List.of("id")),
          true,
          List.of());

  private static final List<String> CHANGES =
      """
      [1, ["a", null], [[10, [["x", 2], null, ["y", 5]]], null, [11, []], [12, null]]]
      [2, [], [[20, [["x", 1]]], null]]
      [3, null, null]
      -[2, [], [[20, [["x", 1]]], null]]
      [2, [], []]
      [4, [], []]
      -[4, [], []]
      [4, ["b"], [[40, [["x", 3], ["x", 3]]]]]
      """
          .lines()
          .toList();

  /** Each query, then its rows. */
  private static final String CASES =
      """
      SELECT id, o.oid FROM customers c CROSS JOIN UNNEST(c.orders) AS o
        [1,10] [1,null] [1,11] [1,12] [4,40]
      SELECT id, tag FROM customers, UNNEST(tags) AS t (tag)
        [1,'a'] [1,null] [4,'b']
      SELECT id, n, CARDINALITY(goods) AS size FROM customers, unnest /* ) */ (orders) AS o (n, goods)
        [1,10,3] [1,null,null] [1,11,0] [1,12,null] [4,40,2]
      SELECT id, o.oid FROM customers c LEFT JOIN UNNEST(c.orders) AS o ON TRUE
        [1,10] [1,null] [1,11] [1,12] [2,null] [3,null] [4,40]
      SELECT id, tag FROM customers LEFT JOIN UNNEST(tags) AS t (tag) ON TRUE
        [1,'a'] [1,null] [2,null] [3,null] [4,'b']
      SELECT id, o.oid FROM customers c LEFT JOIN UNNEST(c.orders) AS o ON o.oid > 11
        [1,12] [2,null] [3,null] [4,40]
      SELECT id, o.oid FROM customers c LEFT JOIN UNNEST(c.orders) AS o ON TRUE WHERE o.oid > 11
        [1,12] [4,40]
      SELECT id FROM customers c LEFT JOIN UNNEST(c.orders) AS o ON TRUE WHERE o.oid IS NULL
        [1] [2] [3]
      SELECT id, o.oid FROM customers c CROSS JOIN UNNEST(c.orders) AS o WHERE o.oid = 10 * c.id
        [1,10] [4,40]
      SELECT o.oid, i.sku, i.qty FROM customers c, UNNEST(c.orders) AS o, UNNEST(o.items) AS i
        [10,'x',2] [10,null,null] [10,'y',5] [40,'x',3] [40,'x',3]
      SELECT id, COUNT(DISTINCT o.oid) AS n, SUM(i.qty) AS qty FROM customers c \
      LEFT JOIN UNNEST(c.orders) AS o ON TRUE LEFT JOIN UNNEST(o.items) AS i ON TRUE GROUP BY id
        [1,3,7] [2,0,null] [3,0,null] [4,1,6]
      SELECT id, oid, pos FROM customers, UNNEST(orders) WITH ORDINALITY AS o (oid, items, pos)
        [1,10,1] [1,null,2] [1,11,3] [1,12,4] [4,40,1]
      SELECT id, i.sku FROM customers c, UNNEST(c.orders[1].items) AS i WHERE i.qty > 2
        [1,'y'] [4,'x'] [4,'x']
      SELECT id, orders[2].oid AS second_id, orders[1].items[1].sku AS sku FROM customers
        [1,null,'x'] [2,null,null] [3,null,null] [4,null,'x']
      SELECT id FROM customers c WHERE EXISTS (SELECT 1 FROM UNNEST(c.orders) AS o WHERE o.oid > 11)
        [1] [4]
      SELECT id, o.oid FROM customers c JOIN UNNEST(c.orders) AS o ON o.oid = 10 * c.id
        [1,10] [4,40]
      SELECT id, pos FROM customers LEFT JOIN UNNEST(tags) WITH ORDINALITY AS t (tag, pos) ON TRUE
        [1,1] [1,2] [2,null] [3,null] [4,1]
      """;

  @Test
  void givesARowForEveryElementInStreamAndBatch() throws Exception {
    List<List<String>> cases = Lists.partition(CASES.lines().toList(), 2);
    SqlPlanner planner = new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.empty());
    planner.declare(CUSTOMERS);
    List<TablePlan> tables =
        planner
            .plan(
                IntStream.range(0, cases.size())
                    .mapToObj(i -> SqlRig.table("t" + i, cases.get(i).get(0)))
                    .toList())
            .ready();
    SqlRig rig = new SqlRig(UserFunctions.NONE, CUSTOMERS, CHANGES);

    Map<String, List<String>> stream = rig.stream(tables);
    Map<String, List<String>> batch = rig.batch(tables);

    assertSoftly(
        softly -> {
          for (int i = 0; i < cases.size(); i++) {
            String[] rows = cases.get(i).get(1).strip().split(" ");
            String sql = cases.get(i).get(0);
            softly
                .assertThat(stream.get("t" + i))
                .as("Stream: " + sql)
                .containsExactlyInAnyOrder(rows);
            softly
                .assertThat(batch.get("t" + i))
                .as("Batch: " + sql)
                .containsExactlyInAnyOrder(rows);
          }
        });
  }
}
