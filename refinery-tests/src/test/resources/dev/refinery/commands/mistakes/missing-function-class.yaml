name: shop
sources:
  orders: {files: orders.csv, key: [id]}
functions:
  tidy: com.example.Tidy
tables:
  buyers: {sql: SELECT tidy(buyer) AS buyer FROM orders}
