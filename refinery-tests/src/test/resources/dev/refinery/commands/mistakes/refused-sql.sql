SELECT MIN(id) AS id,
  LISTAGG(buyer) AS buyers
FROM orders
GROUP BY product_id
