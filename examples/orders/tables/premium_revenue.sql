SELECT SUM(i.price * i.quantity) AS revenue
FROM customers c
CROSS JOIN UNNEST(c.orders) AS o
CROSS JOIN UNNEST(o.items) AS i
WHERE i.price > 10
