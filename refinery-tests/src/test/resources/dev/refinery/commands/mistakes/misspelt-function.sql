SELECT id, COALESE(buyer, '') AS buyer, LENGTH(buyer) AS letters
FROM orders
