name: shop
sources:
  orders:
    files: orders.csv
    columns: {amount: dobule}
tables:
  totals: {sql: "SELECT buyer, SUM(amount) AS total FROM orders GROUP BY buyer"}
