SELECT id, Amount
FROM orders
