# After each build the launcher runs this once, to learn which classes a run loads.
name: rehearsal
sources:
  items:
    files: items.csv
    key: [id]
    order_by: at
    delete_when: price < 0
    columns: {price: "decimal(10,2)"}
tables:
  totals:
    key: [kind]
    sql: |
      SELECT a.kind, COUNT(*) AS pairs, SUM(a.price * 2) AS total
      FROM items a LEFT JOIN items b ON a.id = b.id WHERE a.price > 0 GROUP BY a.kind
consumers:
  mart:
    to: [{type: jdbc}]
    tables:
      kinds: {key: [kind], sql: "SELECT kind, total FROM totals"}
