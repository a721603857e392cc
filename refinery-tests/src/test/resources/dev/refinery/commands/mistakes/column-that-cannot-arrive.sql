WITH big AS (SELECT id, buyer FROM orders WHERE amount > 5)
SELECT id, big.amount
FROM big
