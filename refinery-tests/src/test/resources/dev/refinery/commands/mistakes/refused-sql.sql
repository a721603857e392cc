SELECT id,
  RAND() AS chance
FROM orders
