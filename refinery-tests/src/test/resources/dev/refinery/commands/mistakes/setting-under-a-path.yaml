name: shop
sources:
  orders:
    files: orders.csv
      bad_records: reject
