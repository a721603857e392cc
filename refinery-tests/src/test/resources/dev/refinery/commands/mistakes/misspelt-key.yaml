name: shop
sources:
  orders:
    files: orders.csv
    key: [id]
    orderby: placed_at
