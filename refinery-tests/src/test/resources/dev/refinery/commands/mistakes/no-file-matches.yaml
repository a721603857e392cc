name: shop
sources:
  orders: {files: data/orders/*.csv, key: [id]}
tables:
  buyers: {sql: SELECT DISTINCT buyer FROM orders}
