"""Prints the keys and rows that topics fold to. Arguments: broker, registry URL, topics."""
import json
import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

broker, url, *topics = sys.argv[1:]
decode = AvroDeserializer(SchemaRegistryClient({"url": url}))
consumer = Consumer({"bootstrap.servers": broker, "group.id": "fold", "enable.partition.eof": True,
                     "enable.auto.commit": False})

for topic in topics:
    rows = {}
    for partition in consumer.list_topics(topic, timeout=60).topics[topic].partitions:
        consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING)])
        while not (record := consumer.poll(60)).error():
            key = tuple(decode(record.key(), SerializationContext(topic, MessageField.KEY)).items())
            rows[key] = decode(record.value(), SerializationContext(topic, MessageField.VALUE))
    for key, row in rows.items():
        if row is not None:
            print(json.dumps(dict(key)), json.dumps(row, default=str))
consumer.close()
