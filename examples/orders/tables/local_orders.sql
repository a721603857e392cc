SELECT o.order_id, c.name, COALESCE(SUM(i.price * i.quantity), 0) AS total
FROM customers c
CROSS JOIN UNNEST(c.orders) AS o
LEFT JOIN UNNEST(o.items) AS i ON TRUE
WHERE c.address.postcode = '02139'
GROUP BY o.order_id, c.name
