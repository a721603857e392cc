# Production's services on one machine, for the profile `compose` of examples/retail. See docs/reference/engines.md.
# The passwords' defaults are for a laptop only, and nothing but S3 and PostgreSQL asks for one.
name: refinery

x-joined: &joined service:network
x-healthy: &healthy {condition: service_healthy}

x-s3: &s3
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:-laptop-s3-access}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:-laptop-s3-secret}
  AWS_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"

x-flink: &flink
  image: flink:2.1.1-java17
  network_mode: *joined
  environment:
    <<: *s3
    ENABLE_BUILT_IN_PLUGINS: flink-s3-fs-hadoop-2.1.1.jar
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: 127.0.0.1
      jobmanager.memory.process.size: 1600m
      jobmanager.memory.jvm-metaspace.size: 512m
      taskmanager.host: 127.0.0.1
      taskmanager.numberOfTaskSlots: 12
      taskmanager.memory.process.size: 3584m
      taskmanager.memory.jvm-metaspace.size: 512m
      taskmanager.memory.managed.fraction: 0.25
      heartbeat.interval: 2s
      s3.endpoint: http://127.0.0.1:8333
      s3.path.style.access: true
  volumes:
    - type: bind
      source: ${REFINERY_JOB_JAR:-../refinery-dist/target/refinery-job.jar}
      target: /opt/flink/lib/refinery-job.jar
      read_only: true
      # Otherwise Docker makes a folder in place of a jar that has not been built.
      bind: {create_host_path: false}

x-patience: &patience {interval: 5s, timeout: 20s, retries: 36}

services:
  # All others join this container's network, so each has one address: the same for the
  # `refinery` command on the host as for the jobs in Flink.
  network:
    image: busybox:1.37.0
    command: [tail, -f, /dev/null]
    init: true
    ports:
      - 127.0.0.1:9092:9092 # Kafka
      - 127.0.0.1:8085:8085 # schema registry
      - 127.0.0.1:8333:8333 # S3
      - 127.0.0.1:8181:8181 # catalog
      - 127.0.0.1:8081:8081 # Flink
      - 127.0.0.1:5432:5432 # PostgreSQL
      - 127.0.0.1:8080:8080 # Trino

  kafka:
    image: apache/kafka:4.2.1
    network_mode: *joined
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *patience
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server 127.0.0.1:9092
      interval: 15s

  registry:
    image: confluentinc/cp-schema-registry:8.0.0
    network_mode: *joined
    depends_on: {kafka: *healthy}
    environment:
      SCHEMA_REGISTRY_HOST_NAME: 127.0.0.1
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8085
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://127.0.0.1:9092
    healthcheck:
      <<: *patience
      test: curl -fs http://127.0.0.1:8085/subjects

  s3:
    image: chrislusf/seaweedfs:4.18
    network_mode: *joined
    command:
      - server
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -volume.max=64
      - -volume.port=8380 # Trino has its default,
      - -s3.port.iceberg=0 # and the catalog this one's.
      - -s3.ip.bind=0.0.0.0
      - -s3
    environment: *s3
    volumes: ["s3:/data"]
    healthcheck:
      <<: *patience
      test: wget -q -O /dev/null http://127.0.0.1:8333/healthz

  bucket:
    image: chrislusf/seaweedfs:4.18
    network_mode: *joined
    depends_on: {s3: *healthy}
    entrypoint: [sh, -c]
    command:
      - >-
        echo s3.bucket.list | weed shell -master=127.0.0.1:9333 | grep -qw lake ||
        echo s3.bucket.create -name lake | weed shell -master=127.0.0.1:9333

  catalog:
    image: apache/iceberg-rest-fixture:1.10.1
    network_mode: *joined
    depends_on: {bucket: {condition: service_completed_successfully}}
    environment:
      <<: *s3
      CATALOG_URI: jdbc:sqlite:/home/iceberg/catalog.db
      # With more connections, SQLite refuses commits that coincide.
      CATALOG_CLIENTS: 1
      CATALOG_JDBC_SCHEMA__VERSION: V1
      CATALOG_WAREHOUSE: s3://lake/warehouse
      CATALOG_IO__IMPL: org.apache.iceberg.aws.s3.S3FileIO
      CATALOG_S3_ENDPOINT: http://127.0.0.1:8333
      CATALOG_S3_PATH__STYLE__ACCESS: "true"
    volumes: ["catalog:/home/iceberg"]
    healthcheck:
      <<: *patience
      test: curl -fs http://127.0.0.1:8181/v1/config

  jobmanager:
    <<: *flink
    command: jobmanager
    healthcheck:
      <<: *patience
      test: wget -q -O /dev/null http://127.0.0.1:8081/overview

  taskmanager:
    <<: *flink
    command: taskmanager
    depends_on: {jobmanager: *healthy}
    restart: on-failure
    healthcheck:
      <<: *patience
      test: wget -q -O - http://127.0.0.1:8081/taskmanagers | grep -q slotsNumber

  postgres:
    image: postgres:17.6
    network_mode: *joined
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_DB: mart
      POSTGRES_PASSWORD: ${MART_PASSWORD:-laptop-postgres}
      # The default trusts 127.0.0.1, which every container here is.
      POSTGRES_INITDB_ARGS: --auth-host=scram-sha-256
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *patience
      test: pg_isready -h 127.0.0.1 -U postgres

  trino:
    image: trinodb/trino:483
    network_mode: *joined
    depends_on: {catalog: *healthy}
    mem_limit: 3g
    environment: *s3
    volumes: ["./trino/refinery.properties:/etc/trino/catalog/refinery.properties:ro"]
    healthcheck:
      <<: *patience
      test: /usr/lib/trino/bin/health-check

volumes:
  kafka:
  s3:
  catalog:
  postgres:
