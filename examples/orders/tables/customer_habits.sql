SELECT c.customer_id, COUNT(DISTINCT o.order_id) AS order_count,
  CAST(AVG(i.price) AS DECIMAL(9, 2)) AS average_price
FROM customers c
LEFT JOIN UNNEST(c.orders) AS o ON TRUE
LEFT JOIN UNNEST(o.items) AS i ON TRUE
GROUP BY c.customer_id
