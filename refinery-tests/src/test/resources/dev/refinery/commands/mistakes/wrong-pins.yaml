name: shop
sources:
  orders:
    files: orders.csv
    columns:
      placed_at: {type: timestamp, pattern: dd/mm/yyyy}
    expect:
      recent: YEAR(placed_at) > 2000
      priced: amuont >= 0
  products:
    files: products.jsonl
    columns: {product_id: bigitn}
    expect:
      named: name <> "none"
