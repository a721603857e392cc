-- Every table uses zstd at its cheapest level. Raw tables keep no bounds of their bytes.
CREATE TABLE lake.bench.raw_parts (
  key BINARY, value BINARY, `partition` INT, `offset` BIGINT, `timestamp` TIMESTAMP
) USING iceberg TBLPROPERTIES (
  'write.parquet.compression-level' = '1', 'write.metadata.metrics.default' = 'counts');

CREATE TABLE lake.bench.raw_line_items (
  key BINARY, value BINARY, `partition` INT, `offset` BIGINT, `timestamp` TIMESTAMP
) USING iceberg TBLPROPERTIES (
  'write.parquet.compression-level' = '1', 'write.metadata.metrics.default' = 'counts');

-- Changes are spread over every file, so copy-on-write would rewrite a whole table in each batch.
-- The tables have no partitions, so a shuffle before the write would gain nothing.
CREATE TABLE lake.bench.parts (
  partkey BIGINT, name STRING, mfgr STRING, brand STRING, `type` STRING, `size` BIGINT,
  container STRING, retailprice DECIMAL(12, 2), `comment` STRING, seq BIGINT
) USING iceberg TBLPROPERTIES (
  'write.merge.mode' = 'merge-on-read', 'write.distribution-mode' = 'none',
  'write.merge.distribution-mode' = 'none', 'write.parquet.compression-level' = '1');

CREATE TABLE lake.bench.line_items (
  orderkey BIGINT, linenumber BIGINT, partkey BIGINT, suppkey BIGINT, quantity DECIMAL(12, 2),
  extendedprice DECIMAL(12, 2), discount DECIMAL(12, 2), tax DECIMAL(12, 2), returnflag STRING,
  linestatus STRING, shipdate DATE, commitdate DATE, receiptdate DATE, shipinstruct STRING,
  shipmode STRING, `comment` STRING, seq BIGINT
) USING iceberg TBLPROPERTIES (
  'write.merge.mode' = 'merge-on-read', 'write.distribution-mode' = 'none',
  'write.merge.distribution-mode' = 'none', 'write.parquet.compression-level' = '1');

CREATE TABLE lake.bench.sales (
  orderkey BIGINT, linenumber BIGINT, partkey BIGINT, suppkey BIGINT, quantity DECIMAL(12, 2),
  extendedprice DECIMAL(12, 2), discount DECIMAL(12, 2), tax DECIMAL(12, 2), returnflag STRING,
  linestatus STRING, shipdate DATE, commitdate DATE, receiptdate DATE, shipinstruct STRING,
  shipmode STRING, `comment` STRING, seq BIGINT,
  part_name STRING, part_brand STRING, part_type STRING, line_total DECIMAL(18, 6)
) USING iceberg TBLPROPERTIES (
  'write.merge.mode' = 'merge-on-read', 'write.distribution-mode' = 'none',
  'write.merge.distribution-mode' = 'none', 'write.parquet.compression-level' = '1');
