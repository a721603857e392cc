-- The defaults below follow Paimon's "Write Performance" and "Compaction" pages: compaction never
-- blocks a writer, a full write buffer spills instead of making a small file, and no changelog is
-- produced. Files stay Parquet, with zstd at level 1, like every other contender's.
CREATE CATALOG lake WITH (
  'type' = 'paimon', 'warehouse' = 'file://${folder}/warehouse',
  'table-default.num-sorted-run.stop-trigger' = '2147483647',
  'table-default.sort-spill-threshold' = '10',
  'table-default.write-buffer-spillable' = 'true',
  'table-default.changelog-producer' = 'none');
CREATE DATABASE lake.bench;

-- Append tables without buckets need no shuffle, and keep no bounds of their bytes.
CREATE TABLE lake.bench.raw_parts (
  `key` BYTES, `value` BYTES, `partition` INT, `offset` BIGINT, `timestamp` TIMESTAMP_LTZ(6)
) WITH ('bucket' = '-1', 'metadata.stats-mode' = 'counts');

CREATE TABLE lake.bench.raw_line_items (
  `key` BYTES, `value` BYTES, `partition` INT, `offset` BIGINT, `timestamp` TIMESTAMP_LTZ(6)
) WITH ('bucket' = '-1', 'metadata.stats-mode' = 'counts');

-- A fixed bucket for each writer needs no index of keys. The sequence field picks the newest
-- record, so these two tables take the events as they come.
CREATE TABLE lake.bench.parts (
  partkey BIGINT, name STRING, mfgr STRING, brand STRING, `type` STRING, `size` BIGINT,
  container STRING, retailprice DECIMAL(12, 2), `comment` STRING, seq BIGINT,
  PRIMARY KEY (partkey) NOT ENFORCED
) WITH ('bucket' = '2', 'sequence.field' = 'seq');

CREATE TABLE lake.bench.line_items (
  orderkey BIGINT, linenumber BIGINT, partkey BIGINT, suppkey BIGINT, quantity DECIMAL(12, 2),
  extendedprice DECIMAL(12, 2), discount DECIMAL(12, 2), tax DECIMAL(12, 2), returnflag STRING,
  linestatus STRING, shipdate DATE, commitdate DATE, receiptdate DATE, shipinstruct STRING,
  shipmode STRING, `comment` STRING, seq BIGINT, kind STRING,
  PRIMARY KEY (orderkey, linenumber) NOT ENFORCED
) WITH ('bucket' = '2', 'sequence.field' = 'seq', 'rowkind.field' = 'kind');

-- The join stays in Flink, because a lookup join would not restate past lines when a part is
-- renamed. The sequence field does the work of Flink's materializer.
CREATE TABLE lake.bench.sales (
  orderkey BIGINT, linenumber BIGINT, partkey BIGINT, suppkey BIGINT, quantity DECIMAL(12, 2),
  extendedprice DECIMAL(12, 2), discount DECIMAL(12, 2), tax DECIMAL(12, 2), returnflag STRING,
  linestatus STRING, shipdate DATE, commitdate DATE, receiptdate DATE, shipinstruct STRING,
  shipmode STRING, `comment` STRING, seq BIGINT,
  part_name STRING, part_brand STRING, part_type STRING, line_total DECIMAL(18, 6),
  PRIMARY KEY (orderkey, linenumber) NOT ENFORCED
) WITH ('bucket' = '2', 'sequence.field' = 'seq');

INSERT INTO lake.bench.raw_parts SELECT * FROM part_records;
INSERT INTO lake.bench.raw_line_items SELECT * FROM line_records;
INSERT INTO lake.bench.parts SELECT * FROM part_events;
INSERT INTO lake.bench.line_items
SELECT
  orderkey, linenumber, partkey, suppkey, quantity, extendedprice, discount, tax, returnflag,
  linestatus, shipdate, commitdate, receiptdate, shipinstruct, shipmode, `comment`, seq,
  IF(deleted, '-D', '+I')
FROM line_events;
INSERT INTO lake.bench.sales SELECT * FROM current_sales;
