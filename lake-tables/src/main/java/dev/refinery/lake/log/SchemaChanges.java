package dev.refinery.lake.log;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.SchemaEdit;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.files.TableFiles;
import dev.refinery.model.stored.TableProperty;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The audit table that lists how tables' columns have changed since their first commit.
 *
 * <p>It follows the tables' own metadata. Which schema of each it has accounted for is a property
 * of its own, committed with the rows, so a change is listed once wherever a run dies.
 */
public final class SchemaChanges {
  private static final RowType COLUMNS =
      (RowType)
          LogicalTypeParser.parse(
              """
              ROW<table_name STRING, column_path STRING, old_type STRING, new_type STRING,
                  changed_at TIMESTAMP_LTZ(6), commit_id BIGINT, snapshot_id BIGINT, offsets STRING>
              """,
              SchemaChanges.class.getClassLoader());

  private record Listed(String tableUuid, int schemaId) {}

  private final Lake lake;
  private final TableName name;

  public SchemaChanges(Lake lake, String project) {
    this.lake = lake;
    name = TableName.schemaChanges(project);
  }

  /**
   * Lists what has changed in these tables. A job changes columns only in its first commit, so call
   * this before a job starts, and after that commit.
   */
  public void update(Collection<TableName> tables) {
    Table audit = lake.ensure(name, Layout.unpartitioned(COLUMNS));
    Map<String, String> listed = new HashMap<>();
    List<RowData> rows = new ArrayList<>();
    Stamp latest = null;
    for (TableName each : tables) {
      Table table = lake.find(each).orElse(null);
      Snapshot newest = table == null ? null : ours(table).findFirst().orElse(null);
      if (table == null || newest == null) {
        continue;
      }
      Listed now = new Listed(table.uuid().toString(), newest.schemaId());
      Optional<Listed> before =
          Optional.ofNullable(audit.properties().get(TableProperty.LISTED.key(each.toString())))
              .map(json -> Json.read(json, Listed.class));
      if (!before.equals(Optional.of(now))) {
        listed.put(TableProperty.LISTED.key(each.toString()), Json.write(now));
        latest = Stamp.of(newest).orElseThrow();
        before
            .filter(earlier -> earlier.tableUuid().equals(now.tableUuid()))
            .map(earlier -> table.schemas().get(earlier.schemaId()))
            .ifPresent(earlier -> rows.addAll(rows(each, table, earlier, now.schemaId())));
      }
    }
    if (!rows.isEmpty()) {
      append(audit, rows, listed, requireNonNull(latest));
    } else if (!listed.isEmpty()) {
      UpdateProperties update = audit.updateProperties();
      listed.forEach(update::set);
      update.commit();
    }
  }

  private void append(Table audit, List<RowData> rows, Map<String, String> listed, Stamp stamp) {
    long count = Stamp.newest(audit).map(Stamp::rows).orElse(0L) + rows.size();
    TableChange change = new TableChange(name, audit, stamp.withRows(count));
    AppendFiles append = change.transaction().newAppend();
    try (TableFiles files = new TableFiles(audit, COLUMNS)) {
      rows.forEach(files::append);
      files.finish().forEach(append::appendFile);
    }
    change.add(append);
    listed.forEach(change::set);
    change.commit();
  }

  /** Newest first. */
  private static Stream<Snapshot> ours(Table table) {
    return Streams.stream(SnapshotUtil.currentAncestors(table))
        .filter(snapshot -> Stamp.of(snapshot).isPresent());
  }

  private static List<RowData> rows(TableName name, Table table, Schema earlier, int schemaId) {
    Snapshot first =
        Streams.findLast(ours(table).takeWhile(snapshot -> snapshot.schemaId() == schemaId))
            .orElseThrow();
    Stamp stamp = Stamp.of(first).orElseThrow();
    Map<String, String> before = types(earlier);
    Map<String, String> after = types(requireNonNull(table.schemas().get(schemaId)));
    return Sets.union(before.keySet(), after.keySet()).stream()
        .filter(path -> !Objects.equals(before.get(path), after.get(path)))
        .<RowData>map(
            path ->
                GenericRowData.of(
                    StringData.fromString(name.toString()),
                    StringData.fromString(path),
                    StringData.fromString(before.get(path)),
                    StringData.fromString(after.get(path)),
                    TimestampData.fromEpochMillis(first.timestampMillis()),
                    stamp.commit(),
                    first.snapshotId(),
                    StringData.fromString(Json.write(stamp.offsets().partitions()))))
        .toList();
  }

  /** Every field at any depth, with its path and type spelled as in a pin. */
  public static Map<String, String> types(Schema schema) {
    Map<String, String> types = new LinkedHashMap<>();
    addTypes("", schema.asStruct(), types);
    return types;
  }

  private static void addTypes(String prefix, Type type, Map<String, String> types) {
    if (type.isStructType()) {
      for (Types.NestedField field : type.asStructType().fields()) {
        types.put(prefix + field.name(), describe(field.type()));
        addTypes(prefix + field.name() + ".", field.type(), types);
      }
    } else if (type.isNestedType()) {
      addTypes(prefix, SchemaEdit.content(type).type(), types);
    }
  }

  private static String describe(Type type) {
    return switch (type.typeId()) {
      case LONG -> "bigint";
      case BINARY -> "bytes";
      case TIMESTAMP -> type.equals(Types.TimestampType.withZone()) ? "instant" : "timestamp";
      case STRUCT -> "struct";
      case LIST -> "array of " + describe(SchemaEdit.content(type).type());
      case MAP -> "map of " + describe(SchemaEdit.content(type).type());
      default -> type.toString().replace(" ", "");
    };
  }
}
