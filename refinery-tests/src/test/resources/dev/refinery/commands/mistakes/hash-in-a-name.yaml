name: shop
sources:
  orders:
    files: orders.csv
    key: [Order No., Line #]
    order_by: placed_at
