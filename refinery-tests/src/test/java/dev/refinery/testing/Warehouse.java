package dev.refinery.testing;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.View;
import org.jspecify.annotations.Nullable;

/**
 * A project's embedded catalog as another engine sees it: through stock Iceberg alone.
 *
 * <p>A row is a list of Iceberg's generic values, in which a struct is a list too and bytes are a
 * {@link ByteBuffer}. Rows come in no order. Naming no columns reads all of them.
 */
public final class Warehouse implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final JdbcCatalog catalog = new JdbcCatalog(unused -> new ReadOnlyFiles(), null, false);

  /** A row of a commit log. {@code snapshots} is by qualified table name. */
  public record LoggedCommit(
      long id,
      String epoch,
      @Nullable Long upstreamCommit,
      Cut offsets,
      Map<String, Long> snapshots,
      Map<String, Long> pausedAt) {}

  /** Opens the catalog of a project that has begun its first run. */
  public Warehouse(Path project) {
    Path state = project.toAbsolutePath().resolve(".refinery");
    String database = state.resolve("catalog.db").toUri().getRawPath();
    catalog.initialize(
        "refinery",
        Map.of(
            "uri",
            "jdbc:sqlite:file:" + database + "?busy_timeout=30000",
            "jdbc.schema-version",
            "V1",
            "warehouse",
            state.resolve("warehouse").toString()));
  }

  public boolean has(String name) {
    return catalog.tableExists(TableIdentifier.parse(name));
  }

  /** The qualified name of every table. */
  public List<String> tableNames() {
    return catalog.listNamespaces().stream()
        .flatMap(namespace -> catalog.listTables(namespace).stream())
        .map(TableIdentifier::toString)
        .sorted()
        .toList();
  }

  /** The bare names of a namespace's views. */
  public List<String> views(String namespace) {
    return catalog.listViews(Namespace.of(namespace)).stream()
        .map(TableIdentifier::name)
        .sorted()
        .toList();
  }

  public View view(String name) {
    return catalog.loadView(TableIdentifier.parse(name));
  }

  public Table table(String name) {
    return catalog.loadTable(TableIdentifier.parse(name));
  }

  public List<List<@Nullable Object>> rows(String name, String... columns) {
    return readHead(
        name, table -> rows(table, table.currentSnapshot().snapshotId(), List.of(columns)));
  }

  /** The rows without the columns of a record's position. */
  public List<List<@Nullable Object>> dataRows(String name) {
    return readHead(
        name,
        table ->
            rows(
                table,
                table.currentSnapshot().snapshotId(),
                table.schema().columns().stream()
                    .map(Types.NestedField::name)
                    .filter(column -> !column.startsWith("_"))
                    .toList()));
  }

  /**
   * With a short retention, a head can be replaced and expire under its reader. One that is still
   * listed must be whole.
   */
  private <T> List<T> readHead(String name, Function<Table, List<T>> reader) {
    Table table = table(name);
    Snapshot head = table.currentSnapshot();
    try {
      return head == null ? List.of() : reader.apply(table);
    } catch (RuntimeException unreadable) {
      if (table(name).snapshot(head.snapshotId()) != null) {
        throw unreadable;
      }
      return readHead(name, reader);
    }
  }

  public List<List<@Nullable Object>> rows(String name, long snapshotId, String... columns) {
    return rows(table(name), snapshotId, List.of(columns));
  }

  private static List<List<@Nullable Object>> rows(
      Table table, long snapshotId, List<String> columns) {
    List<String> names =
        columns.isEmpty()
            ? table.schemas().get(table.snapshot(snapshotId).schemaId()).columns().stream()
                .map(Types.NestedField::name)
                .toList()
            : columns;
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Record record : read(IcebergGenerics.read(table).useSnapshot(snapshotId))) {
      rows.add(row(record, names));
    }
    return rows;
  }

  /** The rows of a commit log, oldest first. */
  public List<LoggedCommit> commits(String log) {
    return readHead(log, table -> read(IcebergGenerics.read(table))).stream()
        .map(Warehouse::commit)
        .sorted(Comparator.comparingLong(LoggedCommit::id))
        .toList();
  }

  /** The offsets in a snapshot's summary; empty when another writer made it. */
  public static Optional<Cut> offsets(Snapshot snapshot) {
    String json = snapshot.summary().get("refinery.offsets");
    if (json == null) {
      return Optional.empty();
    }
    Cut.Builder cut = new Cut.Builder();
    try {
      for (JsonNode offset : JSON.readTree(json)) {
        cut.add(
            offset.required("source").asText(),
            offset.required("partition").asInt(),
            offset.required("next_offset").asLong());
      }
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.of(cut.build());
  }

  private static LoggedCommit commit(Record row) {
    Cut.Builder cut = new Cut.Builder();
    for (Object element : (List<?>) row.getField("offsets")) {
      Record offset = (Record) element;
      cut.add(
          (String) offset.getField("source"),
          (Integer) offset.getField("kafka_partition"),
          (Long) offset.getField("next_offset"));
    }
    Map<String, Long> snapshots = new TreeMap<>();
    ((Map<?, ?>) row.getField("snapshots"))
        .forEach((table, id) -> snapshots.put((String) table, (Long) id));
    Map<String, Long> pausedAt = new TreeMap<>();
    for (Object element : Objects.requireNonNullElse((List<?>) row.getField("paused"), List.of())) {
      Record pause = (Record) element;
      pausedAt.put((String) pause.getField("table_name"), (Long) pause.getField("reflects_commit"));
    }
    return new LoggedCommit(
        (Long) row.getField("commit_id"),
        (String) row.getField("epoch"),
        (Long) row.getField("upstream_commit"),
        cut.build(),
        snapshots,
        pausedAt);
  }

  private static List<Record> read(IcebergGenerics.ScanBuilder scan) {
    List<Record> records = new ArrayList<>();
    try (CloseableIterable<Record> found = scan.build()) {
      found.forEach(records::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return records;
  }

  static List<@Nullable Object> row(Record record, List<String> columns) {
    return plainList(columns.stream().map(name -> field(record, name)));
  }

  /** Iceberg answers null for an unknown name, which would hide a missing column. */
  private static @Nullable Object field(Record record, String name) {
    if (record.struct().field(name) == null) {
      throw new AssertionError("No column " + name + " in " + record.struct());
    }
    return record.getField(name);
  }

  private static List<@Nullable Object> plainList(Stream<?> values) {
    return values.<@Nullable Object>map(Warehouse::plain).toList();
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Record struct) {
      return plainList(IntStream.range(0, struct.size()).mapToObj(struct::get));
    } else if (value instanceof List<?> list) {
      return plainList(list.stream());
    } else if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      map.forEach((key, entry) -> entries.put(plain(key), plain(entry)));
      return entries;
    }
    return value;
  }

  @Override
  public void close() {
    catalog.close();
  }
}
