name: shop
sources:
  orders:
    files: orders.csv
    key: [id]
    delete_when: buyer = "nobody"
    expect:
      priced: amount
      named: orders.buyer IS NOT NULL
      small: {check: amuont < 1000, on_fail: warn}
