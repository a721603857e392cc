-- The + 1 and + 2 (Laplace smoothing) keep a product with few sales from scoring 0 or 1.
SELECT
  s.product_id,
  COUNT(*) AS lines_sold,
  COUNT(r.order_id) AS lines_returned,
  CAST(COUNT(r.order_id) + 1 AS DOUBLE) / (COUNT(*) + 2) AS return_probability
FROM sales s
LEFT JOIN returned_items r ON r.order_id = s.order_id AND r.line = s.line
GROUP BY s.product_id
