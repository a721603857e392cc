-- adjusted_price is in the money of January 2025, and null until the month's index arrives.
SELECT
  s.order_id,
  s.line,
  s.product_id,
  s.quantity,
  s.price,
  CAST(s.price * 100 / i.index_value AS DECIMAL(10, 2)) AS adjusted_price,
  r.return_probability
FROM sales s
LEFT JOIN product_returns r ON r.product_id = s.product_id
LEFT JOIN price_index i ON i.index_month = DATE_FORMAT(s.sold_at, 'yyyy-MM')
