SELECT o.id
  o.amount
FROM orders o
