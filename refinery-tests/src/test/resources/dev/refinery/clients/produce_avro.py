"""Produces orders with Confluent's client. Arguments: broker, registry URL, topic."""
import json
import sys
from datetime import date, datetime, timezone
from decimal import Decimal

from confluent_kafka import Producer
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

broker, url, topic = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})
producer = Producer({"bootstrap.servers": broker, "partitioner": "murmur2"})


def record(name, **fields):
    return json.dumps(
        {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]})


price = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
placed = {"type": "long", "logicalType": "timestamp-micros"}
address = topic + "-address"
registry.register_schema(address, Schema(record("Address", city="string"), "AVRO"))

keys = AvroSerializer(registry, record("OrderKey", id="long"))
first = AvroSerializer(registry, record("Order", id="long", quantity="int", price=price, placed=placed, code="string"))
# Another order of fields, one dropped, one wider, and new ones, of which one is a reference.
second = AvroSerializer(registry, Schema(
    record("Order", due=["null", {"type": "int", "logicalType": "date"}], placed=placed, price=price,
           quantity="long", id="long", ship_to="Address", labels={"type": "map", "values": "string"}),
    "AVRO", [SchemaReference("Address", address, 1)]))


def send(key, value):
    producer.produce(topic, key=key, value=value, on_delivery=lambda error, _: error and sys.exit(str(error)))


def key(id):
    return keys({"id": id}, SerializationContext(topic, MessageField.KEY))


def order(serializer, **fields):
    fields["placed"] = datetime(2031, 3, 4, 5, 6, 7, 8, timezone.utc)
    return serializer(fields, SerializationContext(topic, MessageField.VALUE))


for id in 1, 2, 3, 4:
    send(key(id), order(first, id=id, quantity=id, price=Decimal("9.90"), code="2031-01-01"))
send(key(2), order(second, id=2, quantity=5_000_000_000, price=Decimal("-0.05"), due=date(2031, 4, 1),
                   ship_to={"city": "Zürich"}, labels={"gift": "yes"}))
send(key(3), None)
send(b"4", None)
send(key(5), b'{"id": 5}')
send(key(6), b"\x00\x00\x0f\x42\x40\x0c")
send(key(7), order(first, id=7, quantity=7, price=Decimal("1.00"), code="") + b"\x00")
assert producer.flush(60) == 0

subject = topic + "-value"
assert {subject, topic + "-key"} <= set(registry.get_subjects())
assert registry.get_versions(subject) == [1, 2]
assert registry.get_latest_version(subject).version == 2
registry.set_compatibility(subject, "BACKWARD")
assert registry.get_compatibility(subject) == "BACKWARD"
