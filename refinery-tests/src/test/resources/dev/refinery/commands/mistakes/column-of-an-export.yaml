name: shop
sources:
  orders: {files: orders.csv, key: [id]}
consumers:
  partner:
    to: [{type: files, mode: changes}]
    tables:
      feed: {key: [id], sql: "SELECT id, amount AS _Change FROM orders"}
