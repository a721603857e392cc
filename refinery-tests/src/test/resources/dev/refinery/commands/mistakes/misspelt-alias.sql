SELECT o.id, prod.name
FROM orders o
JOIN products p ON x.product_id = p.product_id
