name: shop
sources:
  products: {files: products.jsonl, key: [product_id]}
  orders:
    files: orders.csv
    references:
      - {columns: [product_id], to: product}
