name: shop
sources:
  bills:
    files: bills.csv
    expect:
      numbered: Bill-No IS NOT NULL
  orders:
    files: orders.csv
    expect:
      large: amount > 10,50
  stock: {files: products.jsonl, columns: {Unit Price: double, Lot-Size: bigint}}
tables:
  dear: {sql: "SELECT name FROM stock WHERE Unit Price > 10,50 AND Lot-Size > 1"}
