SELECT DISTINCT
  SURROGATE_KEY(CAST(sold_at AS DATE)) AS date_key,
  CAST(sold_at AS DATE) AS calendar_date,
  YEAR(sold_at) AS calendar_year,
  QUARTER(sold_at) AS calendar_quarter,
  MONTH(sold_at) AS calendar_month
FROM sales
