SELECT
  orderkey,
  linenumber,
  part_type,
  CAST(extendedprice * discount AS DECIMAL(18, 4)) AS discount_amount,
  receiptdate > commitdate AS is_late,
  returnflag = 'R' AS is_returned
FROM sales
