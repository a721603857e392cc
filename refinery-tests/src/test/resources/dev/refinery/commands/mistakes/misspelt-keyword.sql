SELECT id, amount
FORM orders
