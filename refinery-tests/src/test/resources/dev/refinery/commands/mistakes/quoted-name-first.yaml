name: shop
sources:
  orders:
    files: orders.csv
    expect:
      priced: "amount" >= 0
