SELECT MIN(id) AS id, YEAR(placed_at) AS sold_in
FROM orders
GROUP BY sold_in
