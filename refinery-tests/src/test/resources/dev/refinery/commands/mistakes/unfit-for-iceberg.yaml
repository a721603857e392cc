name: shop
sources:
  orders: {files: orders.csv, key: [id]}
tables:
  sales: {sql: SELECT buyer FROM orders, partition_by: [month(buyer)]}
consumers:
  mart:
    tables:
      places: {sql: SELECT id AS _pos FROM orders}
