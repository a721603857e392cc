SELECT
  l.orderkey, l.linenumber, l.partkey, l.suppkey, l.quantity, l.extendedprice, l.discount, l.tax,
  l.returnflag, l.linestatus, l.shipdate, l.commitdate, l.receiptdate, l.shipinstruct, l.shipmode,
  l.`comment`, l.seq,
  p.name AS part_name, p.brand AS part_brand, p.`type` AS part_type,
  CAST(l.extendedprice * (1 - l.discount) * (1 + l.tax) AS DECIMAL(18, 6)) AS line_total
FROM line_items l
LEFT JOIN parts p ON p.partkey = l.partkey
