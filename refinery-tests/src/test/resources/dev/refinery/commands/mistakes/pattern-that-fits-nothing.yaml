name: shop
sources:
  bills:
    files: {path: bills.csv, bad_records: reject}
    columns:
      Sent: {type: date, pattern: d/M/yyyy}
tables:
  years: {sql: "SELECT `Bill-No`, YEAR(Sent) AS sent_in FROM bills"}
