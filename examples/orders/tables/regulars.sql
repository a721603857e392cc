SELECT customer_id, name, CARDINALITY(orders) AS order_count
FROM customers
WHERE CARDINALITY(orders) > 10
