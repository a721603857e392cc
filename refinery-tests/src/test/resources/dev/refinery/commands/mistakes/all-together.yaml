name: shop
sources:
  orders: {files: orders.csv, keys: [id], order_by: placed_at}
  products: {files: products.jsonl, key: [product_id], max_rejects: 10}
tables:
  sales:
    key: [id]
    sql: >
      SELECT o.id, UPPR(p.name) AS product, o.amuont
      FROM ordres o JOIN products p ON o.product_id = p.product_id
    versions:
      1: [id, product]
      2: [id, prodct AS name]
  sound: {key: [product], sql: "SELECT product, SUM(amuont) AS total FROM sales GROUP BY product"}
  stamped: {sql: "SELECT prodcut, NOW() AS seen FROM sound"}
consumers:
  mart:
    reads: [sales_v1, sond]
    tables:
      fine: {sql: SELECT product FROM sales_v1}
      unsound: {sql: SELECT name FROM sales_v1}
      fine_too: {sql: SELECT total FROM sound}
      broken: {sql: "SELECT id, FROM sales_v1"}
