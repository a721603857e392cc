SELECT DISTINCT id, standardize_name(written) AS person, standardize_address(address) AS address
FROM contacts, LATERAL TABLE(split_names(names)) AS n (written)
