name: shop
sources:
  orders:
    files: orders.csv
    expect:
      priced: '"amount" > 0'
  sales: {files: orders.csv}
tables:
  months: {sql: "SELECT DATETRUNC('month', placed_at) AS sold_in FROM sales"}
  labels: {sql: "SELECT DATE_FORMAT(CAST(placed_at AS DATE), 'yyyy-MM') AS sold_in FROM sales"}
