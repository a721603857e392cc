name: crm

functions:
  standardize_name: dev.refinery.example.StandardizeName
  standardize_address: dev.refinery.example.StandardizeAddress
  split_names: dev.refinery.example.SplitNames
  commonest: dev.refinery.example.Commonest

sources:
  contacts:
    files: data/*.csv
    key: [id]
    expect:
      named: standardize_name(names) IS NOT NULL

tables:
  people: {key: [id, person]}

consumers:
  mailing:
    tables:
      households:
        key: [address]
        sql: SELECT address, commonest(person) AS addressee FROM people GROUP BY address
