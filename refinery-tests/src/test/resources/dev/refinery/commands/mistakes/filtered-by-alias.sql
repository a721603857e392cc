SELECT id, YEAR(placed_at) AS sold_in
FROM orders
WHERE sold_in > 2030
