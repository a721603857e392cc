a_sale_has_its_product_and_total:
  table: sales
  given:
    line_items:
      - {order_id: 1, line: 1, product_id: 7, quantity: 3, price: 2.50}
      - {order_id: 1, line: 2, product_id: 8, quantity: 1, price: 9.00}
    products:
      - {product_id: 7, product_name: Blue Mug}
  expect:
    - {order_id: 1, line: 1, product_name: Blue Mug, line_total: 7.50}
    - {order_id: 1, line: 2, product_name: null, line_total: 9.00}
