# A large table with a reader, and a small one whose SQL the benchmark edits.
name: bench
commit_every: ${BENCH_COMMIT_EVERY:-5s}

sources:
  many: {topic: many, key: [id]}
  few: {topic: few, key: [id]}

tables:
  doubled: {key: [id], sql: "SELECT id, 2 * n AS n FROM many"}
  edited: {key: [id], sql: "SELECT id, n + 0 AS n FROM few"}

profiles:
  bench:
    kafka: {bootstrap.servers: "${BENCH_KAFKA}"}
    flink: {parallelism.default: 2}
