SELECT id, amount AS value
FROM orders
