-- Each sale with its product as it was at that moment, and whether the sale was returned.
-- sales.product_name and product_returns are as of today, and would leak the future into the features.
SELECT
  s.order_id,
  s.line,
  s.sold_at,
  s.quantity,
  s.price,
  p.product_name,
  p.category,
  r.order_id IS NOT NULL AS returned
FROM sales s
LEFT JOIN products_history p
  ON p.product_id = s.product_id
  AND p.valid_from <= s.sold_at
  AND (p.valid_to IS NULL OR s.sold_at < p.valid_to)
LEFT JOIN returned_items r ON r.order_id = s.order_id AND r.line = s.line
