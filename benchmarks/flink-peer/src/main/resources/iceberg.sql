CREATE CATALOG lake WITH (
  'type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = 'file://${folder}/warehouse');
CREATE DATABASE lake.bench;

-- Every table uses zstd at its cheapest level. Raw tables keep no bounds of their bytes.
CREATE TABLE lake.bench.raw_parts (
  `key` BYTES, `value` BYTES, `partition` INT, `offset` BIGINT, `timestamp` TIMESTAMP_LTZ(6)
) WITH ('write.parquet.compression-level' = '1', 'write.metadata.metrics.default' = 'counts');

CREATE TABLE lake.bench.raw_line_items (
  `key` BYTES, `value` BYTES, `partition` INT, `offset` BIGINT, `timestamp` TIMESTAMP_LTZ(6)
) WITH ('write.parquet.compression-level' = '1', 'write.metadata.metrics.default' = 'counts');

CREATE TABLE lake.bench.parts (
  partkey BIGINT, name STRING, mfgr STRING, brand STRING, `type` STRING, `size` BIGINT,
  container STRING, retailprice DECIMAL(12, 2), `comment` STRING, seq BIGINT,
  PRIMARY KEY (partkey) NOT ENFORCED
) WITH ('write.parquet.compression-level' = '1', 'write.upsert.enabled' = 'true');

-- Not in upsert mode, which ignores retractions: a deleted line reaches the sink only as one, and
-- would stay. Applying them is also cheaper, since a new line then needs no equality delete.
CREATE TABLE lake.bench.line_items (
  orderkey BIGINT, linenumber BIGINT, partkey BIGINT, suppkey BIGINT, quantity DECIMAL(12, 2),
  extendedprice DECIMAL(12, 2), discount DECIMAL(12, 2), tax DECIMAL(12, 2), returnflag STRING,
  linestatus STRING, shipdate DATE, commitdate DATE, receiptdate DATE, shipinstruct STRING,
  shipmode STRING, `comment` STRING, seq BIGINT,
  PRIMARY KEY (orderkey, linenumber) NOT ENFORCED
) WITH ('write.parquet.compression-level' = '1', 'write.upsert.enabled' = 'false');

-- The planner puts its materializer before this sink. It is needed: when a line changes its part,
-- the old and the new row come from different subtasks, in either order.
CREATE TABLE lake.bench.sales (
  orderkey BIGINT, linenumber BIGINT, partkey BIGINT, suppkey BIGINT, quantity DECIMAL(12, 2),
  extendedprice DECIMAL(12, 2), discount DECIMAL(12, 2), tax DECIMAL(12, 2), returnflag STRING,
  linestatus STRING, shipdate DATE, commitdate DATE, receiptdate DATE, shipinstruct STRING,
  shipmode STRING, `comment` STRING, seq BIGINT,
  part_name STRING, part_brand STRING, part_type STRING, line_total DECIMAL(18, 6),
  PRIMARY KEY (orderkey, linenumber) NOT ENFORCED
) WITH ('write.parquet.compression-level' = '1', 'write.upsert.enabled' = 'true');

INSERT INTO lake.bench.raw_parts SELECT * FROM part_records;
INSERT INTO lake.bench.raw_line_items SELECT * FROM line_records;
INSERT INTO lake.bench.parts SELECT * FROM current_parts;
INSERT INTO lake.bench.line_items SELECT * FROM current_lines;
INSERT INTO lake.bench.sales SELECT * FROM current_sales;
