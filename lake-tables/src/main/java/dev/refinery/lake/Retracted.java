package dev.refinery.lake;

import dev.refinery.model.stored.SummaryKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;

/**
 * Copies of the rows that a snapshot deleted, which its summary names. With them, following a table
 * costs as much as its changes; without, each file that lost a row has to be read.
 */
public final class Retracted {
  /** In the table's location. */
  public static final String FOLDER = "retracted";

  record File(String name, long bytes, long rows) {}

  private Retracted() {}

  public static void record(List<DataFile> files, SnapshotUpdate<?> snapshot) {
    List<File> named = new ArrayList<>();
    for (DataFile file : files) {
      String name = TableFolder.fileName(file.location());
      named.add(new File(name, file.fileSizeInBytes(), file.recordCount()));
    }
    snapshot.set(SummaryKey.RETRACTED.key(), Json.write(named));
  }

  /** Empty where the snapshot's writer kept none. */
  public static Optional<List<DataFile>> of(Table table, Snapshot snapshot) {
    return Optional.ofNullable(snapshot.summary().get(SummaryKey.RETRACTED.key()))
        .map(json -> Stream.of(Json.read(json, File[].class)).map(f -> open(table, f)).toList());
  }

  private static DataFile open(Table table, File file) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(table.location() + "/" + FOLDER + "/" + file.name)
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(file.bytes)
        .withRecordCount(file.rows)
        .build();
  }
}
