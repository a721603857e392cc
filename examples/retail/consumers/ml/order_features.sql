-- Each order with its customer's recent past. A late or corrected order restates those that follow it.
WITH orders AS (
  SELECT order_id, MIN(customer_id) AS customer_id, MIN(sold_at) AS sold_at, SUM(line_total) AS total
  FROM sales
  GROUP BY order_id
)
SELECT
  order_id,
  customer_id,
  TIMESTAMPDIFF(DAY, LAG(sold_at) OVER by_time, sold_at) AS days_since_last_order,
  COUNT(*) OVER last_30_days AS orders_30_days,
  SUM(total) OVER last_30_days AS spent_30_days
FROM orders
WINDOW
  by_time AS (PARTITION BY customer_id ORDER BY sold_at),
  last_30_days AS (by_time RANGE INTERVAL '30' DAY PRECEDING)
