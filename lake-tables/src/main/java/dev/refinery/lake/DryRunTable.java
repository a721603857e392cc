package dev.refinery.lake;

import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A table whose changes of schema, partitions and properties stay in memory. It takes no rows. */
final class DryRunTable implements TableOperations {
  private final FileIO io;
  private TableMetadata metadata;

  private DryRunTable(TableMetadata metadata, FileIO io) {
    this.metadata = metadata;
    this.io = io;
  }

  static Table of(Table table) {
    TableMetadata stored = ((HasTableOperations) table).operations().current();
    return new BaseTable(new DryRunTable(stored, table.io()), table.name());
  }

  static Table create(TableName name, Layout layout) {
    Schema schema = layout.schema();
    TableMetadata empty =
        TableMetadata.newTableMetadata(schema, layout.spec(schema), "memory:/" + name, Map.of());
    return new BaseTable(new DryRunTable(empty, new InMemoryFileIO()), name.toString());
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata changed) {
    metadata = changed;
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    throw new IllegalStateException("A dry run writes no file");
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(metadata.location(), metadata.properties());
  }
}
