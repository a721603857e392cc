package dev.refinery.lake;

import com.google.common.util.concurrent.MoreExecutors;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.jspecify.annotations.Nullable;

/** An open catalog. */
public final class Lake implements AutoCloseable {
  /**
   * For Iceberg's work on manifests. Its own pool is waited for in sleeps of 10 ms, several times
   * an operation, which is longer than a table's few manifests take.
   */
  public static final ExecutorService SAME_THREAD = MoreExecutors.newDirectExecutorService();

  private static final Map<String, String> TABLE_PROPERTIES =
      Map.of(
          TableProperties.FORMAT_VERSION, "2",
          TableProperties.MANIFEST_MIN_MERGE_COUNT, "12",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "30");

  private final LakeAddress address;
  private final Catalog catalog;
  private final Buckets buckets;
  private final @Nullable Map<TableName, Optional<Table>> frozen;

  /** The catalog that this one is a dry run on. */
  private final @Nullable Lake original;

  /** Over a catalog that is open already; it closes with this one. */
  public Lake(LakeAddress address, Catalog catalog) {
    this(address, catalog, new Buckets(address, catalog), null, null);
  }

  private Lake(
      LakeAddress address,
      Catalog catalog,
      Buckets buckets,
      @Nullable Map<TableName, Optional<Table>> frozen,
      @Nullable Lake original) {
    this.original = original;
    this.buckets = buckets;
    this.address = address;
    this.catalog = catalog;
    this.frozen = frozen;
  }

  /**
   * The same catalog for a reader beside a running job: each table stays as it was when it was
   * first asked for, and none can be changed. It closes with this one.
   */
  public Lake frozen() {
    return new Lake(address, catalog, buckets, new HashMap<>(), null);
  }

  /**
   * The same catalog for trying things out: tables can be created and altered, but only in memory.
   * That does not hold for its views. It closes with this one.
   */
  public Lake dryRun() {
    return new Lake(address, catalog, buckets, new HashMap<>(), this);
  }

  /** Whether it stores nothing, as a dry run does not either. */
  boolean isFrozen() {
    return frozen != null;
  }

  public LakeAddress address() {
    return address;
  }

  /** S3, for files that belong to no table. */
  public SupportsPrefixOperations buckets() {
    return buckets.io();
  }

  /** Null for a catalog without views. */
  public @Nullable ViewCatalog viewCatalog() {
    return catalog instanceof ViewCatalog views ? views : null;
  }

  public Table load(TableName name) {
    return frozen == null ? current(name) : find(name).orElseThrow(() -> FrozenTable.refusal(name));
  }

  private Table current(TableName name) {
    Table table = catalog.loadTable(name.identifier());
    return new BaseTable(
        new CertainCommits(((HasTableOperations) table).operations(), TableMark.of(table)),
        table.name());
  }

  public Optional<Table> find(TableName name) {
    return frozen == null
        ? findCurrent(name)
        : frozen.computeIfAbsent(
            name,
            unused ->
                original == null
                    ? findCurrent(name).map(table -> FrozenTable.of(name, table))
                    : original.find(name).map(DryRunTable::of));
  }

  private Optional<Table> findCurrent(TableName name) {
    try {
      return Optional.of(current(name));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  public List<TableName> list(String namespace) {
    try {
      return catalog.listTables(Namespace.of(namespace)).stream()
          .map(table -> new TableName(namespace, table.name()))
          .filter(name -> frozen == null || find(name).isPresent())
          .toList();
    } catch (NoSuchNamespaceException e) {
      return List.of();
    }
  }

  /** Loads a table, creating it empty when it is missing. An existing table keeps its layout. */
  public Table ensure(TableName name, Layout layout) {
    if (frozen != null && original != null && find(name).isEmpty()) {
      frozen.put(name, Optional.of(DryRunTable.create(name, layout)));
    }
    return frozen == null ? find(name).orElseGet(() -> create(name, layout)) : load(name);
  }

  private Table create(TableName name, Layout layout) {
    Namespace namespace = Namespace.of(name.namespace());
    if (catalog instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(namespace)) {
      create(
          () -> namespaces.createNamespace(namespace), () -> namespaces.namespaceExists(namespace));
    }
    Schema schema = layout.schema();
    create(
        () ->
            catalog
                .buildTable(name.identifier(), schema)
                .withPartitionSpec(layout.spec(schema))
                .withProperties(TABLE_PROPERTIES)
                .create(),
        () -> catalog.tableExists(name.identifier()));
    return load(name);
  }

  /** Takes a table out of the catalog, and leaves its files. */
  public void drop(TableName name) {
    if (frozen != null) {
      throw FrozenTable.refusal(name);
    }
    catalog.dropTable(name.identifier(), /* purge= */ false);
  }

  /** Jobs that start together race to create the same things, and a reply can be lost. */
  private static void create(Runnable creation, BooleanSupplier exists) {
    try {
      creation.run();
    } catch (RuntimeException e) {
      if (!exists.getAsBoolean()) {
        throw e;
      }
    }
  }

  @Override
  public void close() {
    buckets.close();
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
