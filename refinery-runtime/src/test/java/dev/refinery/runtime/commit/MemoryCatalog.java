package dev.refinery.runtime.commit;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * A metastore that swaps a table's whole metadata, as the JDBC catalog does. Each request passes
 * through a {@link Network}.
 */
final class MemoryCatalog extends BaseMetastoreCatalog {
  private static final Map<String, String> NO_WAITING =
      Map.of(
          "table-default." + TableProperties.COMMIT_MIN_RETRY_WAIT_MS, "0",
          "table-default." + TableProperties.COMMIT_MAX_RETRY_WAIT_MS, "0",
          "table-default." + TableProperties.MANIFEST_COMPRESSION, "uncompressed");

  /** What lies between a client and the catalog. */
  interface Network {
    /** Comes before a table's metadata is read. */
    void read(String table);

    /** Lands the swap, or does not. */
    void commit(Swap swap);
  }

  /** A request to replace a table's metadata. {@code base} is null for a new table. */
  record Swap(String table, @Nullable TableMetadata base, TableMetadata next) {
    /** Returns false if the table is not at {@code base}. */
    boolean applyTo(Map<String, TableMetadata> tables) {
      return base == null
          ? tables.putIfAbsent(table, next) == null
          : tables.replace(table, base, next);
    }
  }

  private final Map<String, TableMetadata> tables;
  private final FileIO io;
  private final Network network;

  MemoryCatalog(Map<String, TableMetadata> tables, FileIO io, Network network) {
    this.tables = tables;
    this.io = io;
    this.network = network;
  }

  @Override
  protected Map<String, String> properties() {
    return NO_WAITING;
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    return "memory://lake/" + table.name();
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new Operations(table.name());
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException();
  }

  private final class Operations extends BaseMetastoreTableOperations {
    private final String table;

    Operations(String table) {
      this.table = table;
    }

    @Override
    protected void doRefresh() {
      network.read(table);
      TableMetadata stored = tables.get(table);
      if (stored == null) {
        disableRefresh();
      } else {
        refreshFromMetadataLocation(stored.metadataFileLocation(), null, 0, location -> stored);
      }
    }

    @Override
    protected void doCommit(TableMetadata base, TableMetadata metadata) {
      String location = metadata.location() + "/" + UUID.randomUUID() + ".metadata.json";
      TableMetadata next =
          TableMetadata.buildFrom(metadata).discardChanges().withMetadataLocation(location).build();
      network.commit(new Swap(table, base, next));
    }

    @Override
    protected String tableName() {
      return table;
    }

    @Override
    public FileIO io() {
      return io;
    }
  }
}
