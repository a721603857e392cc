SELECT orderkey, linenumber, seq, shipdate AS shipped_on, part_name AS product, quantity, line_total
FROM sales
