"""Stores what a release makes of a small project, for StoredFormatTest.

Usage: python make_archive.py LAUNCHER FORMAT, with confluent-kafka[avro]. Writes format-FORMAT.tar.gz beside itself.
"""
import fcntl
import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

launcher, version = sys.argv[1:]
# Iceberg stores absolute paths, so the test unpacks it here too.
project = Path("/tmp/refinery-format-" + version)

PROJECT = """\
name: shop
commit_every: 1s
sources:
  products:
    files: {path: data/products/*.csv, bad_records: reject}
    key: [id]
    order_by: updated_at
    history: true
    max_rejects: 100%
    columns: {price: "decimal(6,2)"}
    expect: {priced: price >= 0}
  visits:
    files: {path: data/visits/*.jsonl, bad_records: reject}
    max_rejects: 100%
    columns: {seconds: int}
    expect: {brief: {check: seconds < 100, on_fail: warn}, paged: page IS NOT NULL}
  orders:
    format: avro
    key: [id]
    max_rejects: 100%
    references: [{columns: [product_id], to: products}]
  customers: {format: debezium-json, key: [id]}
tables:
  sales:
    key: [id]
    publish: true
    sql: >-
      SELECT o.id, c.name AS customer, p.name AS product, o.quantity * p.price AS total
      FROM orders o JOIN products p ON o.product_id = p.id LEFT JOIN customers c ON o.customer_id = c.id
consumers:
  mart:
    to:
      - {type: iceberg}
      - {type: jdbc}
      - {type: kafka}
      - {type: files, path: export/snapshot, format: csv}
      - {type: files, path: export/changes, format: csv, mode: changes}
    tables:
      totals: {key: [product], sql: "SELECT product, SUM(total) AS total FROM sales GROUP BY product"}
"""
PRODUCTS = "id,name,price,updated_at\n"
ORDER = {"type": "record", "name": "Order",
         "fields": [{"name": name, "type": "long"} for name in ("id", "customer_id", "product_id", "quantity")]}


def write(path, text):
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    (project / path).write_text(text)


def refinery(command):
    subprocess.run([launcher, command, "-p", project], check=True)


def produce(orders, customers):
    """Sends records to the embedded broker, which serves while a run follows."""
    with subprocess.Popen([launcher, "run", "--follow", "-p", project],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        try:
            said = ""
            while "Following" not in said:
                said += run.stdout.readline() or sys.exit(said)
            producer = Producer({"bootstrap.servers": re.search(r"Kafka is at (\S+)", said)[1],
                                 "partitioner": "murmur2"})
            avro = AvroSerializer(SchemaRegistryClient({"url": re.search(r"http://\S+", said)[0]}), json.dumps(ORDER))
            context = SerializationContext("shop.raw.orders", MessageField.VALUE)
            for id, value in orders:
                if isinstance(value, tuple):
                    value = avro(dict(zip((field["name"] for field in ORDER["fields"]), (id, *value))), context)
                producer.produce(context.topic, key=str(id), value=value)
            for op, id, name in customers:
                row = {"id": id, "name": name}
                event = {"op": op, "before": row if op == "d" else None, "after": None if op == "d" else row,
                         "source": {"connector": "postgresql", "table": "customers", "ts_ms": 1}, "ts_ms": 1}
                producer.produce("shop.raw.customers", key=json.dumps({"id": id}), value=json.dumps(event))
            assert producer.flush(60) == 0
        finally:
            run.terminate()
            run.communicate()


def anonymous(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return None if entry.name == "./.refinery/logs" else entry


lock = open(f"{project}.lock", "w")
fcntl.lockf(lock, fcntl.LOCK_EX)
project.mkdir()
try:
    write("refinery.yaml", PROJECT)
    write("data/products/1.csv", PRODUCTS + """\
1,mug,4.00,2025-01-01 00:00:00
2,tray,10.00,2025-01-01 00:00:00
3,vase,20.00,2025-01-01 00:00:00
4,lamp,-1.00,2025-01-01 00:00:00
5,bowl,cheap,2025-01-01 00:00:00
6,jug,1.00,2025-01-01 00:00:00,extra
,cup,1.00,2025-01-01 00:00:00
""")
    write("data/visits/1.jsonl", """\
{"page": "home", "seconds": 5}
{"page": "home", "seconds": 5}
{"page": "cart", "seconds": 500}
{"page": "help", "seconds": "long"}
{"seconds": 1}
{"page": oops}
{"page": "exit", "seconds": 2}
""")
    produce([(1, (1, 1, 2)), (2, (2, 2, 1)), (3, (3, 3, 1)), (4, (1, 9, 1)), (5, (2, 1, 1)), (3, None),
             (6, b"no Avro"), (7, b"\x00\x00\x0f\x42\x40\x0c")],
            [("r", 1, "Ada"), ("c", 2, "Bo"), ("c", 3, "Cy"), ("u", 2, "Bob"), ("d", 3, "Cy")])
    refinery("run")
    write("data/products/2.csv", PRODUCTS + "1,mug,5.00,2025-02-01 00:00:00\n")
    refinery("run")
    refinery("verify")
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.gz"), "w:gz") as archive:
        archive.add(project, ".", filter=anonymous)
finally:
    shutil.rmtree(project)
