package dev.refinery.property;

import static dev.refinery.property.Query.keyed;
import static dev.refinery.property.Query.keyless;

import java.util.List;
import java.util.stream.Stream;

/** At least one table for each operator. Each comes after those it reads. */
final class Queries {
  private static final List<Query> ROW_BY_ROW =
      List.of(
          keyed(
                  "large_orders",
                  "id",
                  "SELECT id, status, qty * 2 + 1 AS slots, price FROM orders WHERE qty > 2")
              .partitionedBy("status"),
          keyless("order_tags", "SELECT id, tag FROM orders CROSS JOIN UNNEST(tags) AS t (tag)")
              .inSqlite("SELECT o.id, t.value AS tag FROM orders o, json_each(o.tags) t"),
          keyless(
              "mentions",
              "SELECT customer_id FROM orders UNION ALL SELECT customer_id FROM clicks"),
          keyed(
              "known_customers",
              "customer_id",
              "SELECT customer_id FROM orders UNION SELECT id FROM customers"),
          keyless("order_shapes", "SELECT status, qty FROM orders"));

  private static final List<Query> JOINS =
      List.of(
          keyed(
              "inner_join",
              "id",
              """
              SELECT o.id, o.qty, o.price, o.weight, c.region
              FROM orders o JOIN customers c ON o.customer_id = c.id
              """),
          keyed(
              "left_join",
              "id",
              """
              SELECT o.id, o.customer_id, c.region, c.tier
              FROM orders o LEFT JOIN customers c ON o.customer_id = c.id
              """),
          keyed(
              "full_join",
              "order_id, customer_id",
              """
              SELECT o.id AS order_id, c.id AS customer_id, o.qty, c.region
              FROM orders o FULL JOIN customers c ON o.customer_id = c.id
              """),
          keyed(
              "non_equi_join",
              "order_id, customer_id",
              """
              SELECT o.id AS order_id, c.id AS customer_id, o.qty, c.tier
              FROM orders o FULL JOIN customers c ON o.customer_id = c.id AND o.qty > c.tier
              """),
          keyless(
              "join_chain",
              """
              SELECT k.page, o.id AS order_id, c.region
              FROM clicks k
              LEFT JOIN orders o ON k.order_id = o.id
              LEFT JOIN customers c ON o.customer_id = c.id
              """),
          keyless(
              "equal_rows_and_nulls_join",
              """
              SELECT o.status, k.page FROM orders o
              FULL JOIN clicks k ON o.customer_id IS NOT DISTINCT FROM k.customer_id
              AND o.parent_id = k.order_id
              """),
          keyed(
              "anti_join",
              "id",
              """
              SELECT o.id, o.customer_id FROM orders o
              WHERE NOT EXISTS (SELECT 1 FROM customers c WHERE c.id = o.customer_id)
              """));

  private static final List<Query> AGGREGATES =
      List.of(
          keyed(
              "customer_totals",
              "customer_id",
              """
              SELECT customer_id, COUNT(*) AS n, COUNT(qty) AS counted,
                COUNT(DISTINCT status) AS statuses, SUM(weight) AS total_weight,
                AVG(weight) AS mean_weight, SUM(price) AS spent, AVG(qty) AS mean_qty,
                MIN(weight) AS lightest, MAX(qty) AS most, MIN(status) AS first_status,
                SUM(qty) FILTER (WHERE status = 'open') AS open_qty
              FROM orders GROUP BY customer_id
              """),
          keyed(
              "order_histogram",
              "n",
              """
              SELECT n, COUNT(*) AS customer_count, SUM(total) AS total_weight
              FROM (SELECT COUNT(*) AS n, SUM(weight) AS total FROM orders GROUP BY customer_id) t
              GROUP BY n
              """),
          keyless(
              "sometimes_empty",
              """
              SELECT COUNT(*) AS n, SUM(weight) AS total_weight, MAX(qty) AS most
              FROM orders WHERE id <= 3 AND qty > 4
              """),
          // Each order counts twice, so a count of 1 occurs only between commits.
          keyed(
              "safe_at_commits",
              "customer_id",
              """
              SELECT customer_id, 100 / (COUNT(*) - 1) AS quota
              FROM (SELECT customer_id FROM orders UNION ALL SELECT customer_id FROM orders) t
              GROUP BY customer_id
              """));

  private static final List<Query> RANKS =
      List.of(
          keyed(
              "ranked_orders",
              "customer_id, rn",
              """
              SELECT customer_id, rn, id, qty FROM (
                SELECT customer_id, id, qty,
                  ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY qty DESC, id) AS rn
                FROM orders) t
              WHERE rn <= 2
              """),
          keyed(
              "ranked_clicks",
              "page, rn",
              """
              SELECT page, rn, customer_id, dwell FROM (
                SELECT page, customer_id, dwell, ROW_NUMBER() OVER (
                  PARTITION BY page ORDER BY dwell DESC, _kafka_partition, _kafka_offset) AS rn
                FROM clicks) t
              WHERE rn <= 3
              """),
          keyed(
              "heaviest_orders",
              "id",
              "SELECT id, weight FROM orders ORDER BY weight DESC, id LIMIT 5"));

  private static final List<Query> WINDOWS_AND_SUBQUERIES =
      List.of(
          keyed(
              "neighbours",
              "id",
              """
              SELECT id, LAG(qty) OVER w AS qty_before, LEAD(status) OVER w AS next_status,
                MAX(qty) OVER (w ROWS 2 PRECEDING) AS recent_most, COUNT(qty) OVER w AS so_far
              FROM orders WINDOW w AS (PARTITION BY customer_id ORDER BY id)
              """),
          keyless(
              "commonest_pages",
              """
              SELECT page, place FROM (
                SELECT page, RANK() OVER (ORDER BY COUNT(*) DESC) AS place FROM clicks GROUP BY page) t
              WHERE place <= 2
              """),
          keyed(
              "above_average",
              "id",
              "SELECT id, qty FROM orders WHERE qty > (SELECT AVG(qty) FROM orders)"),
          keyed(
              "without_large_orders",
              "id",
              """
              SELECT id, (SELECT COUNT(*) FROM clicks k WHERE k.customer_id = c.id) AS visits
              FROM customers c WHERE id NOT IN (SELECT customer_id FROM orders WHERE qty > 4)
              """),
          keyless(
              "tiers_between",
              """
              SELECT o.id, c.id AS customer_id FROM orders o, customers c
              WHERE o.qty BETWEEN c.tier AND c.tier + 1
              """),
          keyless("rolled_up", "SELECT status, COUNT(*) AS n FROM orders GROUP BY ROLLUP (status)")
              .inSqlite(
                  """
                  SELECT status, COUNT(*) AS n FROM orders GROUP BY status
                  UNION ALL SELECT NULL, COUNT(*) FROM orders
                  """));

  private static final List<Query> LAYERED =
      List.of(
          keyed(
              "region_totals",
              "region",
              """
              SELECT region, COUNT(*) AS n, SUM(price) AS spent, SUM(weight) AS total_weight
              FROM inner_join GROUP BY region
              """),
          keyed(
              "order_context",
              "id",
              """
              SELECT l.id, l.region, r.spent AS region_spent, t.n AS customer_orders
              FROM left_join l
              LEFT JOIN region_totals r ON l.region = r.region
              LEFT JOIN customer_totals t ON l.customer_id = t.customer_id
              """));

  static final List<Query> PHASE_ONE =
      Stream.of(ROW_BY_ROW, JOINS, AGGREGATES, RANKS, WINDOWS_AND_SUBQUERIES, LAYERED)
          .flatMap(List::stream)
          .toList();

  static final List<Query> OF_CONSUMER =
      List.of(
          keyed(
              "order_facts",
              "id",
              """
              SELECT o.id, o.slots, o.price, l.customer_id, c.region
              FROM large_orders o
              JOIN left_join l ON o.id = l.id
              LEFT JOIN customers c ON l.customer_id = c.id
              """),
          keyed(
              "region_facts",
              "region",
              """
              SELECT region, COUNT(*) AS n, SUM(price) AS spent, MAX(slots) AS most
              FROM order_facts GROUP BY region
              """),
          keyed(
              "ranked_facts",
              "id",
              """
              SELECT id, DENSE_RANK() OVER (PARTITION BY region ORDER BY slots) AS place
              FROM order_facts WHERE slots < (SELECT MAX(slots) FROM order_facts)
              """));

  private Queries() {}
}
