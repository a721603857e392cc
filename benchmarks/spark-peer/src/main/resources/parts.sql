-- Run for each batch that has parts, before its line items.
INSERT INTO lake.bench.raw_parts
SELECT key, value, `partition`, `offset`, `timestamp` FROM batch WHERE topic = 'parts';

CACHE LAZY TABLE part_changes AS
SELECT * EXCEPT (n) FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY partkey ORDER BY seq DESC) AS n
  FROM (
    SELECT event.* FROM (
      SELECT from_json(CAST(value AS STRING), '
        partkey BIGINT, name STRING, mfgr STRING, brand STRING, type STRING, size BIGINT,
        container STRING, retailprice DECIMAL(12, 2), comment STRING, seq BIGINT') AS event
      FROM batch WHERE topic = 'parts')))
WHERE n = 1;

MERGE INTO lake.bench.parts t USING part_changes s ON t.partkey = s.partkey
WHEN MATCHED AND s.seq > t.seq THEN UPDATE SET *
WHEN NOT MATCHED THEN INSERT *;

-- Restates past lines. A key's records are in order in their partition, so these are the newest.
MERGE INTO lake.bench.sales t USING part_changes s ON t.partkey = s.partkey
WHEN MATCHED THEN UPDATE SET part_name = s.name, part_brand = s.brand, part_type = s.type;

UNCACHE TABLE part_changes;
DROP VIEW part_changes;
