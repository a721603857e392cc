name: shop

sources:
  customers:
    files: data/*.jsonl
    key: [customer_id]
    columns:
      orders.items.price: decimal(9,2)

tables:
  premium_revenue: {}
  local_orders: {key: [order_id]}
  regulars: {key: [customer_id]}
  customer_habits: {key: [customer_id]}
