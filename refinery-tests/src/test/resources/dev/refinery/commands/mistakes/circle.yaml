name: shop
sources:
  orders: {files: orders.csv, key: [id]}
tables:
  a: {sql: SELECT id FROM b}
  b: {sql: SELECT id FROM a}
  c: {sql: SELECT id FROM a}
