package dev.refinery.ingest.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.schemas.record.Document;
import io.debezium.data.Envelope;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Writes one table's changes as Debezium's JSON with its schema, in the catalog's types. */
final class Envelopes {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final String CREATE = Envelope.Operation.CREATE.code();

  private final String topic;
  private final TableDefinition table;
  private final Database database;
  private final Map<String, ColumnEncoding> encodings = new LinkedHashMap<>();
  private final RawValue usualSchema;

  Envelopes(String topic, TableDefinition table, Database database) {
    this.topic = topic;
    this.table = table;
    this.database = database;
    table.columns().stream()
        .filter(column -> !column.generated())
        .forEach(column -> encodings.put(column.name(), ColumnEncoding.of(column, database)));
    usualSchema = new RawValue(schema(Set.of()).toString());
  }

  /** What a snapshot begins with, so that no row of an earlier one outlives it. */
  ProducerRecord<byte[], byte[]> truncate() {
    ObjectNode payload = payload(Envelope.Operation.TRUNCATE.code());
    return record(null, payload, Set.of());
  }

  /** Restates an envelope whose values {@link TextConverter} has made. */
  ProducerRecord<byte[], byte[]> change(Struct change) {
    ObjectNode payload = payload(change.getString("op"));
    Struct source = change.getStruct("source");
    payload
        .withObjectProperty("source")
        .put("lsn", source.getInt64("lsn"))
        .put("txId", source.getInt64("txId"))
        .put("ts_ms", source.getInt64("ts_ms"))
        .put("ts_us", source.getInt64("ts_us"));
    boolean deletes = change.get("after") == null;
    Struct image = change.getStruct(deletes ? "before" : "after");
    if (image == null) {
      return record(null, payload, Set.of());
    }
    ObjectNode row = payload.putObject(deletes ? "before" : "after");
    Set<String> asText = new HashSet<>();
    for (String column : deletes ? table.key() : encodings.keySet()) {
      ColumnEncoding encoding = requireNonNull(encodings.get(column));
      String text = text(image, column);
      if (TextConverter.UNCHANGED.equals(text)) {
        // A changed key comes as a new row, for which no stored value could fill the placeholder.
        if (encoding.placeholder().isPresent() && !CREATE.equals(change.getString("op"))) {
          row.set(column, encoding.placeholder().get());
          continue;
        }
        text = current(column, image, source.getInt64("txId"));
      }
      JsonNode value = text == null ? NullNode.instance : encoding.encode(text).orElse(null);
      if (value == null) {
        asText.add(column);
      }
      row.set(column, value == null ? TextNode.valueOf(text) : value);
    }
    ObjectNode key = NODES.objectNode();
    table.key().forEach(column -> key.set(column, row.get(column)));
    return record(key, payload, asText);
  }

  /** A change from before a column was added lacks it. */
  private static @Nullable String text(Struct row, String column) {
    return row.schema().field(column) == null ? null : (String) row.getWithoutDefault(column);
  }

  /**
   * Reads a value from the table. If it differs from that of the change, or the row is gone, the
   * change that made it so is still to come.
   */
  private @Nullable String current(String column, Struct row, long transaction) {
    // The log has a commit a moment before other sessions can see it.
    while (database.exists(
        "SELECT 1 FROM pg_locks WHERE transactionid = ?::xid", Long.toString(transaction))) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
    }
    String sql =
        "SELECT %s FROM %s WHERE %s"
            .formatted(
                TextSnapshot.text(Database.quote(column)),
                table.sqlName(),
                table.key().stream()
                    .map(k -> Database.quote(k) + " = ?")
                    .collect(joining(" AND ")));
    return database
        .first(sql, table.key().stream().map(key -> text(row, key)).toArray(String[]::new))
        .orElse(null);
  }

  private ObjectNode payload(String operation) {
    ObjectNode payload = NODES.objectNode().putNull("before").putNull("after");
    payload
        .putObject("source")
        .put("connector", "postgresql")
        .put("schema", table.schema())
        .put("table", table.name());
    Instant now = Instant.now();
    return payload
        .put("op", operation)
        .put("ts_ms", now.toEpochMilli())
        .put("ts_us", now.getEpochSecond() * 1_000_000 + now.getNano() / 1000);
  }

  /** One partition keeps the order of the log. */
  private ProducerRecord<byte[], byte[]> record(
      @Nullable ObjectNode key, ObjectNode payload, Set<String> asText) {
    ObjectNode envelope = NODES.objectNode();
    envelope.putRawValue(
        "schema", asText.isEmpty() ? usualSchema : new RawValue(schema(asText).toString()));
    byte[] value = envelope.set("payload", payload).toString().getBytes(UTF_8);
    // Kafka would refuse a larger record for ever. Cut, it is still too large, and so is rejected.
    if (value.length > Document.MAX_BYTES) {
      value = Arrays.copyOf(value, Document.MAX_BYTES + 1);
    }
    return new ProducerRecord<>(
        topic, 0, key == null ? null : key.toString().getBytes(UTF_8), value);
  }

  private ObjectNode schema(Set<String> asText) {
    Function<String, ObjectNode> column =
        name ->
            (asText.contains(name) ? ColumnEncoding.TEXT : requireNonNull(encodings.get(name)))
                .schema()
                .deepCopy()
                .put("field", name);
    Stream<ObjectNode> source =
        Stream.concat(
            Stream.of("connector", "schema", "table").map(name -> field("string", name)),
            Stream.of("lsn", "txId", "ts_ms", "ts_us").map(name -> field("int64", name)));
    return struct(
            Stream.of(
                struct(table.key().stream().map(column)).put("field", "before"),
                struct(encodings.keySet().stream().map(column)).put("field", "after"),
                struct(source).put("field", "source"),
                field("string", "op"),
                field("int64", "ts_ms"),
                field("int64", "ts_us")))
        .put("name", topic + ".Envelope");
  }

  private static ObjectNode struct(Stream<ObjectNode> fields) {
    ObjectNode struct = ColumnEncoding.schema("struct");
    fields.forEach(struct.putArray("fields")::add);
    return struct;
  }

  private static ObjectNode field(String type, String name) {
    return ColumnEncoding.schema(type).put("field", name);
  }
}
