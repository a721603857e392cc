-- A table has one format, so each topic is read once as bytes and once as JSON. That costs less
-- than a JSON_VALUE for each column. The sources end at the topics' end, in streaming mode.
CREATE TEMPORARY TABLE part_records (
  `key` BYTES,
  `value` BYTES,
  `partition` INT METADATA VIRTUAL,
  `offset` BIGINT METADATA VIRTUAL,
  `timestamp` TIMESTAMP_LTZ(3) METADATA VIRTUAL
) WITH (
  'connector' = 'kafka', 'topic' = 'parts', 'properties.bootstrap.servers' = '${kafka}',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
  'key.format' = 'raw', 'key.fields' = 'key',
  'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY'
);

CREATE TEMPORARY TABLE line_records WITH ('topic' = 'line_items')
LIKE part_records (OVERWRITING OPTIONS);

CREATE TEMPORARY TABLE part_events (
  partkey BIGINT NOT NULL, name STRING, mfgr STRING, brand STRING, `type` STRING, `size` BIGINT,
  container STRING, retailprice DECIMAL(12, 2), `comment` STRING, seq BIGINT
) WITH (
  'connector' = 'kafka', 'topic' = 'parts', 'properties.bootstrap.servers' = '${kafka}',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
  'format' = 'json'
);

CREATE TEMPORARY TABLE line_events (
  orderkey BIGINT NOT NULL, linenumber BIGINT NOT NULL, partkey BIGINT, suppkey BIGINT,
  quantity DECIMAL(12, 2), extendedprice DECIMAL(12, 2), discount DECIMAL(12, 2),
  tax DECIMAL(12, 2), returnflag STRING, linestatus STRING, shipdate DATE, commitdate DATE,
  receiptdate DATE, shipinstruct STRING, shipmode STRING, `comment` STRING, seq BIGINT,
  deleted BOOLEAN
) WITH (
  'connector' = 'kafka', 'topic' = 'line_items', 'properties.bootstrap.servers' = '${kafka}',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
  'format' = 'json'
);

CREATE TEMPORARY VIEW current_parts AS
SELECT partkey, name, mfgr, brand, `type`, `size`, container, retailprice, `comment`, seq
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY partkey ORDER BY seq DESC) AS n FROM part_events)
WHERE n = 1;

CREATE TEMPORARY VIEW current_lines AS
SELECT
  orderkey, linenumber, partkey, suppkey, quantity, extendedprice, discount, tax, returnflag,
  linestatus, shipdate, commitdate, receiptdate, shipinstruct, shipmode, `comment`, seq
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY orderkey, linenumber ORDER BY seq DESC) AS n
  FROM line_events)
WHERE n = 1 AND NOT deleted;

CREATE TEMPORARY VIEW current_sales AS
SELECT
  l.*, p.name AS part_name, p.brand AS part_brand, p.`type` AS part_type,
  CAST(l.extendedprice * (1 - l.discount) * (1 + l.tax) AS DECIMAL(18, 6)) AS line_total
FROM current_lines l
LEFT JOIN current_parts p ON p.partkey = l.partkey;
