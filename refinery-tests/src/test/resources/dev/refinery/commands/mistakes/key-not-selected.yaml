name: shop
sources:
  orders: {files: orders.csv, key: [id]}
tables:
  daily:
    key: [buyer, sold_om]
    partition_by: [month(placed_at)]
    sql: SELECT buyer, CAST(placed_at AS DATE) AS sold_on FROM orders
