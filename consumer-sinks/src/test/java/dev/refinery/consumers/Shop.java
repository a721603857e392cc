package dev.refinery.consumers;

import com.google.common.collect.Iterables;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.Retracted;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Housekeeping;
import dev.refinery.model.Place;
import dev.refinery.model.Project;
import dev.refinery.model.Secrets;
import dev.refinery.model.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.expressions.Expressions;

/** A project whose consumer {@code mart} has real Iceberg tables, changed row by row. */
public final class Shop implements AutoCloseable {
  public static final DestinationSpec.Jdbc EMBEDDED =
      new DestinationSpec.Jdbc(null, null, null, null);
  public static final DestinationSpec.Files CSV =
      export(DestinationSpec.Files.Format.CSV, DestinationSpec.Files.Mode.SNAPSHOT);

  private static final Place PLACE = new Place("refinery.yaml", 4);

  public final Path folder;
  public final Lake lake;
  public String epoch = "first";

  private final Map<String, Rows> tables = new LinkedHashMap<>();
  private long commits;

  public Shop(Path temporary) throws IOException {
    folder = Files.createDirectories(temporary.resolve("a shop? #1 %41"));
    Map<String, String> catalog =
        Map.of(
            "type",
            "jdbc",
            "uri",
            "jdbc:sqlite:" + temporary.resolve("catalog.db"),
            "jdbc.schema-version",
            "V1",
            "warehouse",
            "file://" + temporary.resolve("warehouse"));
    lake = new LakeAddress(catalog).open();
  }

  /** Creates a table, or empties one and gives it these columns. */
  public Rows table(String name, String columns, String... key) {

    tables.put(
        name, new Rows(TableName.ofConsumer("shop", "mart", name), columns(columns), List.of(key)));
    return tables.get(name);
  }

  public static RowType columns(String columns) {
    return (RowType) LogicalTypeParser.parse("ROW<" + columns + ">", Shop.class.getClassLoader());
  }

  public static DestinationSpec.Files export(
      DestinationSpec.Files.Format format, DestinationSpec.Files.Mode mode) {
    return new DestinationSpec.Files(
        "export", format, mode, format == DestinationSpec.Files.Format.CSV);
  }

  public static DecimalData decimal(String text, int precision, int scale) {
    return DecimalData.fromBigDecimal(new BigDecimal(text), precision, scale);
  }

  public void forget(String table) {
    tables.remove(table);
  }

  public Commit commit() {
    commits++;
    Stamp stamp = new Stamp(commits, epoch, commits, "", 0, Offsets.NONE);
    Map<String, Long> snapshots = new HashMap<>();
    tables.values().forEach(rows -> snapshots.put(rows.name.toString(), rows.commit(stamp)));
    return new Commit(
        commits, Instant.EPOCH, epoch, commits, "", null, Offsets.NONE, snapshots, Map.of());
  }

  public Destinations delivery(DestinationSpec... to) {
    return delivery("shop", "mart", to);
  }

  public Destinations delivery(String project, String consumer, DestinationSpec... to) {
    List<DerivedTable> definitions = new ArrayList<>();
    tables.values().forEach(rows -> definitions.add(rows.definition()));
    return new Destinations(
        project(project, Set.of()),
        new Consumer(consumer, PLACE, List.of(to), definitions, Duration.ZERO, null),
        definitions);
  }

  /** Of all its tables. */
  public PublishedTables publication() {
    Map<TableName, List<String>> keys = new LinkedHashMap<>();
    tables.values().forEach(rows -> keys.put(rows.name, rows.key));
    Set<String> topics =
        keys.keySet().stream().map(TableName::toString).collect(Collectors.toSet());
    return PublishedTables.ofConsumer(project("shop", topics), "mart", keys);
  }

  private Project project(String name, Set<String> published) {
    return new Project(
        name,
        folder,
        Duration.ZERO,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        Housekeeping.DEFAULT,
        Map.of(),
        published,
        Secrets.NONE);
  }

  public Commit deliver(DestinationSpec... to) {
    Commit commit = commit();
    delivery(to).run(lake, commit);
    return commit;
  }

  @Override
  public void close() {
    lake.close();
  }

  public final class Rows {
    public final TableName name;
    public List<String> key;

    private final Table table;
    private final IndexedFiles files;
    private final Map<List<Object>, Long> ids = new HashMap<>();
    private int commits;
    private long snapshot;

    private Rows(TableName name, RowType columns, List<String> key) {
      this.name = name;
      this.key = key;
      Layout layout = Layout.unpartitioned(columns);
      Transaction transaction = lake.ensure(name, layout).newTransaction();
      layout.applyTo(transaction);
      transaction.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
      transaction.commitTransaction();
      table = lake.load(name);
      snapshot = table.currentSnapshot().snapshotId();
      files = new IndexedFiles(TargetTable.indexed(lake, name, layout, true));
    }

    private DerivedTable definition() {
      Sql sql = new Sql("", PLACE);
      return new DerivedTable(
          name.name(), PLACE, sql, key, List.of(), List.of(), List.of(), List.of());
    }

    public Rows add(Object... values) {
      ids.put(Arrays.asList(values), files.append(row(values)));
      return this;
    }

    public Rows remove(Object... values) {
      files.delete(ids.remove(Arrays.asList(values)), row(values));
      return this;
    }

    public void expireHistory() {
      table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    }

    /** Leaves the rows as they are, and no snapshot that a commit names. */
    void maintainAsAnotherEngine() {
      table.rewriteManifests().clusterBy(file -> 0).commit();
      expireHistory();
    }

    private long commit(Stamp stamp) {
      WriterReport.Written written = files.finish(0);
      if (!written.added().isEmpty()) {
        TableChange change = new TableChange(name, table, stamp);
        RowDelta delta = change.transaction().newRowDelta();
        Iterables.filter(written.added(), DataFile.class).forEach(delta::addRows);
        Iterables.filter(written.added(), DeleteFile.class).forEach(delta::addDeletes);
        Iterables.filter(written.removed(), DeleteFile.class).forEach(delta::removeDeletes);
        // Deliveries must cope with snapshots of both kinds.
        if (++commits % 3 != 0) {
          Retracted.record(written.retracted(), delta);
        }
        change.add(delta);
        snapshot = change.commit();
      }
      return snapshot;
    }

    private static RowData row(Object... values) {
      return GenericRowData.of(
          Arrays.stream(values)
              .map(value -> value instanceof String text ? StringData.fromString(text) : value)
              .toArray());
    }
  }
}
