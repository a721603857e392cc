# Default settings throughout. The harness copies this folder and appends the consumers that a part needs.
name: bench
commit_every: ${BENCH_COMMIT_EVERY:-5s}

sources:
  parts:
    topic: parts
    key: [partkey]
    order_by: seq
    columns:
      retailprice: decimal(12,2)
  line_items:
    topic: line_items
    key: [orderkey, linenumber]
    order_by: seq
    delete_when: deleted = TRUE
    columns:
      quantity: decimal(12,2)
      extendedprice: decimal(12,2)
      discount: decimal(12,2)
      tax: decimal(12,2)

tables:
  sales:
    key: [orderkey, linenumber]

profiles:
  bench:
    kafka: {bootstrap.servers: "${BENCH_KAFKA}"}
    flink: {parallelism.default: 2}
