SELECT id, buyer * 2 AS twice
FROM orders
