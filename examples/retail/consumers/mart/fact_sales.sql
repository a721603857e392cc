-- A surrogate key is a hash, so a fact has the right one even before its dimension row arrives.
SELECT
  SURROGATE_KEY(order_id, line) AS sale_key,
  SURROGATE_KEY(CAST(sold_at AS DATE)) AS date_key,
  SURROGATE_KEY(product_id) AS product_key,
  SURROGATE_KEY(customer_id) AS customer_key,
  order_id,
  line,
  quantity,
  line_total
FROM sales
