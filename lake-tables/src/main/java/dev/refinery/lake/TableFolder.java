package dev.refinery.lake;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.PropertyUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder of a table, in which other tables and other programs may have files too. */
public record TableFolder(Table table) {
  public static final String METADATA = "metadata";
  private static final Logger LOG = LoggerFactory.getLogger(TableFolder.class);

  /** An owner sets {@code gc.enabled=false} when something else needs the table's files. */
  public static boolean allowsDeletes(Map<String, String> properties) {
    return PropertyUtil.propertyAsBoolean(
        properties, TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  public static String fileName(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** The files in one of its folders. */
  public Stream<FileInfo> list(String folder) {
    return list(table.io(), table.location() + "/" + folder);
  }

  /** Gives none where the storage cannot list. */
  static Stream<FileInfo> list(FileIO io, String folder) {
    return io instanceof SupportsPrefixOperations storage
        ? Streams.stream(storage.listPrefix(folder + "/"))
        : Stream.empty();
  }

  /** Whether the file's name, or for a metadata file its content, says that it is this table's. */
  public boolean owns(String location) {
    if (!isMetadata(location)) {
      return TableMark.of(table).isOn(fileName(location));
    }
    try {
      return table.uuid().toString().equals(TableMetadataParser.read(table.io(), location).uuid());
    } catch (RuntimeException e) {
      LOG.info("{} stays, since it does not say whose it is", location, e);
      return false;
    }
  }

  /** Whether another table may have files here. */
  boolean mayBeShared() {
    List<String> metadata =
        list(METADATA).map(FileInfo::location).filter(TableFolder::isMetadata).toList();
    return metadata.isEmpty() || !metadata.stream().allMatch(this::owns);
  }

  private static boolean isMetadata(String location) {
    return location.endsWith(".metadata.json");
  }
}
