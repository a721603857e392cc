# A shop that sells homeware to other shops. All of its data is made up.
name: shop

# Each source is a Kafka topic and a table. Columns that are not pinned are inferred.
sources:
  line_items:
    files: data/line_items/*.csv
    key: [order_id, line]             # one row per key,
    order_by: updated_at              # and the newest record wins
    delete_when: status = 'void'
    columns:
      price: decimal(10,2)
    expect:
      priced: price >= 0              # other records go to shop_audit.rejects
    references:                       # what they miss is listed in shop_audit.orphans
      - {columns: [product_id], to: products}
      - {columns: [customer_id], to: customers}
  products:
    files: data/products/*.csv
    key: [product_id]
    order_by: updated_at
    history: true                     # also keeps every revision, in products_history
  customers:
    files: data/customers/*.jsonl
    key: [customer_id]
    order_by: updated_at
  returned_items:
    files: data/returned_items/*.jsonl
    key: [order_id, line]
  price_index:
    files: data/price_index/*.csv
    key: [index_month]
    columns:
      index_value: decimal(5,1)       # January 2025 is 100

# Work that all consumers share, done once.
tables:
  sales:                              # tables/sales.sql
    key: [order_id, line]
    partition_by: [month(sold_at)]
    expect:
      plausible: {check: line_total < 10000, on_fail: warn}

# Each consumer is a job of its own, with its SQL in consumers/<consumer>/<table>.sql.
consumers:
  ml:                                 # features, as Iceberg tables in shop_ml
    to: [{type: iceberg}]
    tables:
      order_features: {key: [order_id]}
      product_returns: {key: [product_id]}
      sale_features: {key: [order_id, line]}
      training_set: {key: [order_id, line]}
  reports:                            # totals, and the sales laid out for two kinds of query
    to: [{type: iceberg}]
    tables:
      revenue: {}
      sales_by_day:
        sql: SELECT * FROM sales
        key: [order_id, line]
        partition_by: [day(sold_at)]
      sales_by_customer:
        sql: SELECT * FROM sales
        key: [order_id, line]
        partition_by: ["bucket(8, customer_id)"]
  mart:                               # a star schema, in the SQLite file .refinery/mart.db
    to: [{type: jdbc}]
    tables:
      dim_date: {key: [date_key]}
      dim_product: {key: [product_key]}
      dim_customer: {key: [customer_key]}
      fact_sales: {key: [sale_key]}
  partner:                            # CSV and a manifest, in export/partner_sales
    to: [{type: files, path: export, format: csv}]
    tables:
      partner_sales: {key: [order_id, line]}

# With --profile prod, the same project uses real services. Only then are these variables read.
profiles:
  prod:
    kafka:
      bootstrap.servers: ${KAFKA_SERVERS}
      security.protocol: SASL_SSL
      sasl.mechanism: PLAIN
      sasl.jaas.config: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="${KAFKA_USER}" password="${KAFKA_PASSWORD}";
      ssl.truststore.type: PEM
      ssl.truststore.certificates: ${KAFKA_CA}
    catalog:
      type: rest
      uri: ${CATALOG_URI}
      token: ${CATALOG_TOKEN}
      client.region: ${S3_REGION:-us-east-1}
      s3.endpoint: ${S3_ENDPOINT}
      s3.path-style-access: true
      s3.access-key-id: ${S3_ACCESS_KEY}
      s3.secret-access-key: ${S3_SECRET_KEY}
    flink:
      rest.address: ${FLINK_HOST:-localhost}
      rest.port: ${FLINK_PORT:-8081}
      parallelism.default: 2
      execution.checkpointing.dir: s3://${S3_BUCKET}/checkpoints
      s3.endpoint: ${S3_ENDPOINT}
      s3.path.style.access: true
      s3.access-key: ${S3_ACCESS_KEY}
      s3.secret-key: ${S3_SECRET_KEY}
    kubernetes:                       # for deploy --kubernetes
      image: ${REFINERY_IMAGE:-refinery:latest}
    to:                               # in place of these consumers' own
      mart: [{type: jdbc, url: "${MART_URL}", user: "${MART_USER}", password: "${MART_PASSWORD}"}]
      partner: [{type: files, path: "s3://${S3_BUCKET}/export", format: csv}]
  compose:                            # the services of local-stack/compose.yaml
    kafka: {bootstrap.servers: "127.0.0.1:9092"}
    registry: {url: "http://127.0.0.1:8085"}
    catalog:
      type: rest
      uri: http://127.0.0.1:8181
      client.region: us-east-1
      s3.endpoint: http://127.0.0.1:8333
      s3.path-style-access: true
      s3.access-key-id: ${S3_ACCESS_KEY:-laptop-s3-access}
      s3.secret-access-key: ${S3_SECRET_KEY:-laptop-s3-secret}
    flink:
      rest.address: 127.0.0.1
      rest.port: 8081
      parallelism.default: 1
      execution.checkpointing.dir: s3://lake/checkpoints
    to:
      mart:
        - type: jdbc
          url: jdbc:postgresql://127.0.0.1:5432/mart
          user: postgres
          password: ${MART_PASSWORD:-laptop-postgres}
      partner: [{type: files, path: "s3://lake/export", format: csv}]
