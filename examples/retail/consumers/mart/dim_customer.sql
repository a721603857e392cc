SELECT SURROGATE_KEY(customer_id) AS customer_key, customer_id, customer_name, country
FROM customers
