SELECT p.product_id AS id, p.maker.contry
FROM products p
