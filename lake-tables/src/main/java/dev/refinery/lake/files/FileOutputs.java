package dev.refinery.lake.files;

import dev.refinery.lake.TableMark;
import dev.refinery.lake.parquet.ParquetAppender;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.FlinkFileWriterFactory;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.FileWriterFactory;
import org.roaringbitmap.RoaringBitmap;

/** Names a table's new files, and opens writers on them. */
public final class FileOutputs {
  private static final SecureRandom NAMES = new SecureRandom();
  private static final Schema DELETES = DeleteSchemaUtil.pathPosSchema();

  private final Table table;
  private final RowType columns;

  public FileOutputs(Table table, RowType columns) {
    this.table = table;
    this.columns = columns;
  }

  /** Partition values stay out of paths: they are users' text. */
  String newLocation(String folder, String suffix) {
    String name = HexFormat.of().toHexDigits(NAMES.nextLong());
    return table.location()
        + "/"
        + folder
        + "/"
        + TableMark.of(table).on(name + suffix + ".parquet");
  }

  DataWriter<RowData> openData(String location, PartitionSpec spec, StructLike partition) {
    if (!ParquetAppender.suits(table)) {
      return icebergsWriters().newDataWriter(encrypted(location), spec, partition);
    }
    FileAppender<RowData> appender =
        open(table.schema(), columns, MetricsConfig.forTable(table), location);
    return new DataWriter<>(appender, FileFormat.PARQUET, location, spec, partition, null);
  }

  /** Writes a delete file for these positions of one data file. */
  public DeleteFile writeDeletes(DataFile data, RoaringBitmap positions) {
    String location = newLocation(TableFiles.DATA, "-deletes");
    try {
      return ParquetAppender.suits(table)
          ? appendDeletes(location, data, positions)
          : writeDeletesByIceberg(location, data, positions);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Equal bounds of the path tell readers which one data file it applies to. */
  private DeleteFile appendDeletes(String location, DataFile data, RoaringBitmap positions)
      throws IOException {
    FileAppender<RowData> appender =
        open(
            DELETES, FlinkSchemaUtil.convert(DELETES), MetricsConfig.forPositionDelete(), location);
    try (appender) {
      StringData path = StringData.fromString(data.location());
      positions.stream()
          .forEach(position -> appender.add(GenericRowData.of(path, (long) position)));
    }
    return FileMetadata.deleteFileBuilder(table.spec())
        .ofPositionDeletes()
        .withFormat(FileFormat.PARQUET)
        .withPath(location)
        .withPartition(data.partition())
        .withFileSizeInBytes(appender.length())
        .withSplitOffsets(appender.splitOffsets())
        .withMetrics(appender.metrics())
        .build();
  }

  private DeleteFile writeDeletesByIceberg(String location, DataFile data, RoaringBitmap positions)
      throws IOException {
    PositionDeleteWriter<RowData> writer =
        icebergsWriters()
            .newPositionDeleteWriter(encrypted(location), table.spec(), data.partition());
    try (writer) {
      PositionDelete<RowData> delete = PositionDelete.create();
      positions.stream().forEach(position -> writer.write(delete.set(data.location(), position)));
    }
    return writer.toDeleteFile();
  }

  private FileAppender<RowData> open(
      Schema schema, RowType rows, MetricsConfig metrics, String location) {
    try {
      return new ParquetAppender(schema, rows, metrics, table.io().newOutputFile(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private FileWriterFactory<RowData> icebergsWriters() {
    return new FlinkFileWriterFactory.Builder(table)
        .dataSchema(table.schema())
        .dataFlinkType(columns)
        .dataFileFormat(FileFormat.PARQUET)
        .deleteFileFormat(FileFormat.PARQUET)
        .build();
  }

  private EncryptedOutputFile encrypted(String location) {
    return table.encryption().encrypt(table.io().newOutputFile(location));
  }
}
