package dev.refinery.ingest.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.debezium.connector.common.DebeziumTaskState;
import io.debezium.connector.postgresql.PostgresConnector;
import io.debezium.connector.postgresql.PostgresConnectorTask;
import io.debezium.connector.postgresql.PostgresOffsetContext;
import io.debezium.connector.postgresql.SourceInfo;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Debezium's connector, run as Kafka Connect would run it. Debezium's own engine stores offsets
 * apart from the records, and needs all of Connect's runtime.
 */
final class ConnectorTask implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectorTask.class);

  /** There are no retries, as the caller decides whether and when to try again. */
  private static final Map<String, String> FIXED_SETTINGS =
      Splitter.on('\n')
          .omitEmptyStrings()
          .withKeyValueSeparator('=')
          .split(
              """
              plugin.name=pgoutput
              publication.autocreate.mode=disabled
              skipped.operations=none
              tombstones.on.delete=false
              provide.transaction.metadata=true
              extended.headers.enabled=false
              lsn.flush.mode=connector

              include.unknown.datatypes=true
              converters=text
              snapshot.query.mode=custom
              event.converting.failure.handling.mode=fail

              errors.max.retries=0
              slot.max.retries=0
              executor.shutdown.timeout.ms=1000
              poll.interval.ms=100
              snapshot.fetch.size=1000
              max.queue.size.in.bytes=67108864
              """);

  private final Database database;
  private final TableDefinition table;
  private final Map<String, String> settings;
  private final PostgresConnectorTask task = new PostgresConnectorTask();
  private volatile OptionalLong confirmed;

  /**
   * Starts the connector.
   *
   * @param position the end of a transaction; without one, it creates the slot and takes a snapshot
   */
  ConnectorTask(Database database, TableDefinition table, OptionalLong position) {
    this.database = database;
    this.table = table;
    confirmed = position;
    settings = settings(database, table);
    task.initialize(new Context());
    try {
      task.start(settings);
    } catch (RuntimeException e) {
      close();
      throw database.failure(e);
    }
    if (task.getTaskState() != DebeziumTaskState.RUNNING) {
      close();
      throw database.away("Debezium could not connect.");
    }
  }

  private static Map<String, String> settings(Database database, TableDefinition table) {
    Map<String, String> settings = Connections.settings(database.input());
    String slot = database.input().slot();
    settings.put("connector.class", PostgresConnector.class.getName());
    settings.put("database.dbname", database.first("SELECT current_database()").orElseThrow());
    settings.put("topic.prefix", slot);
    settings.put("slot.name", slot);
    settings.put("publication.name", slot);
    settings.put("table.include.list", literal(table.schema() + "." + table.name()));
    settings.put("message.prefix.include.list", Slot.MESSAGE_PREFIX);
    settings.put("text.type", TextConverter.class.getName());
    settings.put("snapshot.query.mode.custom.name", TextSnapshot.NAME);
    settings.putAll(FIXED_SETTINGS);
    return settings;
  }

  /** Debezium splits the setting at commas even inside \Q and \E, and ignores letter case. */
  private static String literal(String text) {
    return text.codePoints()
        .mapToObj(letter -> "\\x{" + Integer.toHexString(letter) + "}")
        .collect(joining("", "(?-i)", ""));
  }

  /** What has come since the last call, which it waits a moment for. */
  List<SourceRecord> poll() throws InterruptedException {
    try {
      return task.poll();
    } catch (RuntimeException e) {
      throw database.failure(e);
    }
  }

  /** The envelope, if the record is a change to the table. */
  Optional<Struct> change(SourceRecord record) {
    return Optional.of((Struct) record.value())
        .filter(value -> value.schema().field("after") != null)
        // To Debezium's pattern, "a.b"."c" and "a"."b.c" are one name.
        .filter(value -> table.name().equals(value.getStruct("source").getString("table")));
  }

  /** The position after a transaction, if the record ends one. */
  static OptionalLong transactionEnd(SourceRecord record) {
    Struct value = (Struct) record.value();
    return value.schema().field("status") != null && "END".equals(value.getString("status"))
        ? OptionalLong.of(
            (Long)
                requireNonNull(
                    record.sourceOffset().get(PostgresOffsetContext.LAST_COMMIT_LSN_KEY)))
        : OptionalLong.empty();
  }

  /** Lets the server free its log up to the position. */
  void confirm(long position) throws InterruptedException {
    confirmed = OptionalLong.of(position);
    task.commit();
  }

  @Override
  public void close() {
    try {
      task.stop();
    } catch (RuntimeException e) {
      LOG.warn("Debezium did not stop cleanly", e);
    }
  }

  /** Where the task reads its offset: at its start, and whenever it confirms one. */
  private final class Context implements SourceTaskContext, OffsetStorageReader {
    @Override
    public Map<String, String> configs() {
      return settings;
    }

    @Override
    public OffsetStorageReader offsetStorageReader() {
      return this;
    }

    @Override
    public PluginMetrics pluginMetrics() {
      throw new UnsupportedOperationException();
    }

    /** With no last change in it, Debezium skips nothing, and the server alone finds the place. */
    @Override
    public <T> @Nullable Map<String, Object> offset(Map<String, T> partition) {
      OptionalLong position = confirmed;
      return position.isEmpty()
          ? null
          : Map.of(
              SourceInfo.LSN_KEY,
              position.getAsLong(),
              PostgresOffsetContext.LAST_COMMIT_LSN_KEY,
              position.getAsLong());
    }

    @Override
    public <T> Map<Map<String, T>, Map<String, Object>> offsets(
        Collection<Map<String, T>> partitions) {
      Map<Map<String, T>, Map<String, Object>> offsets = new HashMap<>();
      partitions.forEach(partition -> offsets.put(partition, offset(partition)));
      return offsets;
    }
  }
}
