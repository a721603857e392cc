SELECT part_brand, shipmode, COUNT(*) AS line_count, SUM(line_total) AS revenue
FROM sales
GROUP BY part_brand, shipmode
