package dev.refinery.lake;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;

/** Iceberg's catalog properties, which travel with a job to its tasks. */
public record LakeAddress(Map<String, String> properties) implements Serializable {

  public Lake open() {
    Map<String, String> all = new HashMap<>(properties);
    if (all.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "").startsWith(LocalFileIo.SCHEME)) {
      all.putIfAbsent(CatalogProperties.FILE_IO_IMPL, LocalFileIo.class.getName());
    }
    return new Lake(
        this,
        CatalogUtil.buildIcebergCatalog(
            name(), all, new org.apache.hadoop.conf.Configuration(false)));
  }

  /** The catalog's own name. */
  public String name() {
    return properties.getOrDefault("name", "refinery");
  }

  /** The properties can hold secrets. */
  @Override
  public String toString() {
    return "LakeAddress";
  }
}
