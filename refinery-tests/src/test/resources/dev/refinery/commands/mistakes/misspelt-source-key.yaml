name: shop
sources:
  products: {files: products.jsonl, key: [product_di]}
tables:
  names: {sql: SELECT name FROM products}
