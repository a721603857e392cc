the_newest_good_record_wins:
  table: line_items
  given:
    line_items:
      - {order_id: 1, line: 1, quantity: 2, updated_at: 2025-01-02 09:00:00}
      - {order_id: 1, line: 1, quantity: 20, updated_at: 2025-01-01 09:00:00}
      - {order_id: 1, line: 1, price: -1, updated_at: 2025-01-03 09:00:00}
      - {order_id: 1, line: 2, quantity: 5, updated_at: 2025-01-01 09:00:00}
      - {order_id: 1, line: 2, status: void, updated_at: 2025-01-02 09:00:00}
  expect:
    - {order_id: 1, line: 1, quantity: 2}
  rejects:
    - {rule: priced}
