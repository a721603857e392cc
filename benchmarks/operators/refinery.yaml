# Each table has all its rows in one group, and a source of its own, so that a change reaches one operator.
name: bench
commit_every: ${BENCH_COMMIT_EVERY:-5s}

sources:
  bids: {topic: bids, key: [id]}
  visits: {topic: visits, key: [id]}
  payments: {topic: payments, key: [id]}
  sales: {topic: sales, key: [id]}
  prices: {topic: prices, key: [grp], order_by: id, history: true}

tables:
  top_n:
    key: [id]
    sql: SELECT id, n FROM bids QUALIFY ROW_NUMBER() OVER (PARTITION BY grp ORDER BY n DESC) <= 10
  lagged:
    key: [id]
    sql: SELECT id, LAG(id, 1, 0) OVER (PARTITION BY grp ORDER BY n) AS n FROM visits
  running_sum:
    key: [id]
    sql: SELECT id, SUM(n) OVER (PARTITION BY grp ORDER BY id) AS n FROM payments
  range_join:
    key: [id]
    sql: >-
      SELECT s.id, p.n FROM sales s LEFT JOIN prices_history p
      ON p.grp = s.grp AND p.valid_from <= s.n AND (p.valid_to IS NULL OR s.n < p.valid_to)

profiles:
  bench:
    kafka: {bootstrap.servers: "${BENCH_KAFKA}"}
    flink: {parallelism.default: 2}
