name: shop
sources:
  orders: {files: orders.csv, key: [id]}
consumers:
  mart:
    to: [{type: jdbc, url: "${MART_URL}", password: not-a-real-one}]
    tables:
      copy: {key: [id], sql: SELECT id FROM orders}
