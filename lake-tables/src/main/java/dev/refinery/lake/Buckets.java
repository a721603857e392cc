package dev.refinery.lake;

import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** An S3 client with a catalog's settings, made when it is first needed. */
final class Buckets implements AutoCloseable {
  private final LakeAddress address;
  private final Catalog catalog;
  private @Nullable SupportsPrefixOperations io;

  Buckets(LakeAddress address, Catalog catalog) {
    this.address = address;
    this.catalog = catalog;
  }

  synchronized SupportsPrefixOperations io() {
    if (io == null) {
      // A REST catalog's server adds settings of its own, such as the endpoint.
      var settings = catalog instanceof RESTCatalog rest ? rest.properties() : address.properties();
      io =
          (SupportsPrefixOperations)
              CatalogUtil.loadFileIO(CatalogSettings.S3_FILE_IO, settings, null);
    }
    return io;
  }

  @Override
  public synchronized void close() {
    if (io != null) {
      io.close();
    }
  }
}
