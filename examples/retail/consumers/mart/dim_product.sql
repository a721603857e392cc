SELECT SURROGATE_KEY(product_id) AS product_key, product_id, product_name, category
FROM products
