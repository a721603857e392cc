-- Run for each batch that has line items.
INSERT INTO lake.bench.raw_line_items
SELECT key, value, `partition`, `offset`, `timestamp` FROM batch WHERE topic = 'line_items';

-- Cached, so that the JSON is parsed once for both tables.
CACHE LAZY TABLE line_changes AS
SELECT * EXCEPT (n) FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY orderkey, linenumber ORDER BY seq DESC) AS n
  FROM (
    SELECT event.* FROM (
      SELECT from_json(CAST(value AS STRING), '
        orderkey BIGINT, linenumber BIGINT, partkey BIGINT, suppkey BIGINT, quantity DECIMAL(12, 2),
        extendedprice DECIMAL(12, 2), discount DECIMAL(12, 2), tax DECIMAL(12, 2), returnflag STRING,
        linestatus STRING, shipdate DATE, commitdate DATE, receiptdate DATE, shipinstruct STRING,
        shipmode STRING, comment STRING, seq BIGINT, deleted BOOLEAN') AS event
      FROM batch WHERE topic = 'line_items')))
WHERE n = 1;

-- With the batch's range of keys in its condition, a MERGE skips the files outside it.
SELECT MIN(orderkey) AS first_order, MAX(orderkey) AS last_order FROM line_changes;

-- No tombstones are kept: a key's records are in order, so none that is older follows a delete.
MERGE INTO lake.bench.line_items t USING line_changes s
ON t.orderkey = s.orderkey AND t.linenumber = s.linenumber
  AND t.orderkey >= :first_order AND t.orderkey <= :last_order
WHEN MATCHED AND s.seq > t.seq AND s.deleted THEN DELETE
WHEN MATCHED AND s.seq > t.seq THEN UPDATE SET *
WHEN NOT MATCHED AND NOT s.deleted THEN INSERT *;

MERGE INTO lake.bench.sales t USING (
  SELECT /*+ BROADCAST(p) */
    l.*, p.name AS part_name, p.brand AS part_brand, p.type AS part_type,
    CAST(l.extendedprice * (1 - l.discount) * (1 + l.tax) AS DECIMAL(18, 6)) AS line_total
  FROM line_changes l
  LEFT JOIN lake.bench.parts p ON p.partkey = l.partkey) s
ON t.orderkey = s.orderkey AND t.linenumber = s.linenumber
  AND t.orderkey >= :first_order AND t.orderkey <= :last_order
WHEN MATCHED AND s.seq > t.seq AND s.deleted THEN DELETE
WHEN MATCHED AND s.seq > t.seq THEN UPDATE SET *
WHEN NOT MATCHED AND NOT s.deleted THEN INSERT *;

UNCACHE TABLE line_changes;
DROP VIEW line_changes;
