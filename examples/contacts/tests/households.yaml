spellings_of_one_address_are_one_household:
  table: mailing.households
  given:
    contacts:
      - {id: 1, names: "O'NEILL, ZOË", address: "12 North Elm Street, Apartment 4"}
      - {id: 2, names: "Mr Iain McKay & zoë o'neill", address: 12 n. elm st. apt 4}
  expect:
    - {addressee: Zoë O'Neill}
