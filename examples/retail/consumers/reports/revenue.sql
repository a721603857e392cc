-- A row for each month and product, one for each month, and one for all. total_of tells them apart.
SELECT
  CAST(DATE_TRUNC('month', sold_at) AS DATE) AS sold_in,
  product_name,
  CASE GROUPING(CAST(DATE_TRUNC('month', sold_at) AS DATE), product_name)
    WHEN 0 THEN 'product' WHEN 1 THEN 'month' ELSE 'all'
  END AS total_of,
  COUNT(DISTINCT order_id) AS orders,
  SUM(line_total) AS revenue
FROM sales
GROUP BY ROLLUP (sold_in, product_name)
