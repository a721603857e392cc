name: shop
sources:
  orders: {files: orders.csv, key: [id]}
tables:
  sales: {key: [id], sql: "SELECT id, amount FROM orders", versions: {1: [id]}}
consumers:
  partner:
    reads: [sales_v1]
    tables:
      feed: {sql: SELECT * FROM sales}
