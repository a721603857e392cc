package dev.refinery.lake.write;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.flink.sink.FlinkFileWriterFactory;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileWriterFactory;
import org.roaringbitmap.RoaringBitmap;

/** Names a table's new files, and opens Iceberg's writers on them. */
final class FileOutputs {
  private static final SecureRandom NAMES = new SecureRandom();

  /**
   * A table's own properties override these. A large dictionary saves little that compression does
   * not, and each value's lookup in it misses the processor's cache.
   */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          TableProperties.PARQUET_COMPRESSION_LEVEL,
          "1",
          TableProperties.PARQUET_DICT_SIZE_BYTES,
          "32768");

  private final Table table;
  private final FileWriterFactory<RowData> writers;

  FileOutputs(Table table, RowType columns) {
    this.table = table;
    writers =
        new FlinkFileWriterFactory.Builder(table)
            .dataSchema(table.schema())
            .dataFlinkType(columns)
            .dataFileFormat(FileFormat.PARQUET)
            .deleteFileFormat(FileFormat.PARQUET)
            .writerProperties(
                Map.copyOf(Maps.filterKeys(DEFAULTS, key -> !table.properties().containsKey(key))))
            .build();
  }

  /** Partition values stay out of paths: they are users' text. */
  String newLocation(String folder, String suffix) {
    String name = HexFormat.of().toHexDigits(NAMES.nextLong());
    return table.location() + "/" + folder + "/" + name + suffix + ".parquet";
  }

  DataWriter<RowData> openData(String location, PartitionSpec spec, StructLike partition) {
    return writers.newDataWriter(output(location), spec, partition);
  }

  /** Writes a delete file for these positions of one data file. */
  DeleteFile writeDeletes(DataFile data, RoaringBitmap positions) {
    PositionDeleteWriter<RowData> writer =
        writers.newPositionDeleteWriter(
            output(newLocation(TableFiles.DATA, "-deletes")), table.spec(), data.partition());
    try (writer) {
      PositionDelete<RowData> delete = PositionDelete.create();
      positions.stream().forEach(position -> writer.write(delete.set(data.location(), position)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toDeleteFile();
  }

  private EncryptedOutputFile output(String location) {
    return table.encryption().encrypt(table.io().newOutputFile(location));
  }
}
