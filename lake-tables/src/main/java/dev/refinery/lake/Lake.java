package dev.refinery.lake;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** An open catalog. */
public final class Lake implements AutoCloseable {
  private final LakeAddress address;
  private final Catalog catalog;

  Lake(LakeAddress address, Catalog catalog) {
    this.address = address;
    this.catalog = catalog;
  }

  public LakeAddress address() {
    return address;
  }

  public Table load(TableName name) {
    return catalog.loadTable(name.identifier());
  }

  public Optional<Table> find(TableName name) {
    try {
      return Optional.of(load(name));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  public List<TableName> list(String namespace) {
    try {
      return catalog.listTables(Namespace.of(namespace)).stream()
          .map(table -> new TableName(namespace, table.name()))
          .toList();
    } catch (NoSuchNamespaceException e) {
      return List.of();
    }
  }

  /** Loads a table, creating it empty when it is missing. An existing table keeps its layout. */
  public Table ensure(TableName name, Layout layout) {
    return find(name).orElseGet(() -> create(name, layout));
  }

  private Table create(TableName name, Layout layout) {
    Namespace namespace = Namespace.of(name.namespace());
    if (catalog instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(namespace)) {
      namespaces.createNamespace(namespace);
    }
    Schema schema = layout.schema();
    return catalog
        .buildTable(name.identifier(), schema)
        .withPartitionSpec(layout.spec(schema))
        .withProperty(TableProperties.FORMAT_VERSION, "2")
        .create();
  }

  @Override
  public void close() {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
