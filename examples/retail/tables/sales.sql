-- Left joins keep a sale whose product or customer has not arrived. Its name is null until then.
SELECT
  l.order_id,
  l.line,
  l.sold_at,
  l.customer_id,
  c.customer_name,
  l.product_id,
  p.product_name,
  l.quantity,
  l.price,
  CAST(l.quantity * l.price AS DECIMAL(12, 2)) AS line_total
FROM line_items l
LEFT JOIN products p ON p.product_id = l.product_id
LEFT JOIN customers c ON c.customer_id = l.customer_id
