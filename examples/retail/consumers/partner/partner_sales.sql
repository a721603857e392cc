-- The partner sees what was sold, and not who bought it.
SELECT order_id, line, CAST(sold_at AS DATE) AS sold_on, product_name, quantity, line_total
FROM sales
