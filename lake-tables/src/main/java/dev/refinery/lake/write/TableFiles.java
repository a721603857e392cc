package dev.refinery.lake.write;

import dev.refinery.lake.TableName;
import dev.refinery.lake.commit.Report;
import dev.refinery.lake.maintain.StoredFile;
import dev.refinery.lake.read.RowReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.flink.sink.FlinkFileWriterFactory;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileWriterFactory;
import org.jspecify.annotations.Nullable;

/**
 * Writes one subtask's share of a commit: data files, and one position delete file for each data
 * file that loses rows. Nothing is visible until the committer adds the files to the table.
 */
public final class TableFiles implements AutoCloseable {
  /** Rows of further partitions wait in memory, so that many partitions do not mean tiny files. */
  private static final int OPEN_FILES_MAX = 16;

  private static final long HELD_BYTES_MAX = 64L << 20;
  private static final int HELD_ROW_OVERHEAD_BYTES = 120;
  private static final int ROWS_BETWEEN_SIZE_CHECKS = 1000;
  private static final long FILE_BYTES_TARGET = 128L << 20;
  private static final SecureRandom FILE_NUMBERS = new SecureRandom();

  private final TableName name;
  private final Table table;
  private final FileWriterFactory<RowData> writers;
  private final RowDataSerializer serializer;
  private final RowDataWrapper wrapper;
  private final PartitionKey partition;

  private final Map<PartitionKey, GrowingFile> growing = new LinkedHashMap<>();
  private final Map<Long, DataFile> written = new LinkedHashMap<>();
  private final Map<Long, Deletes> deletes = new LinkedHashMap<>();
  private int openFiles;
  private long heldBytes;

  private record Deletes(StructLike partition, BitSet positions) {}

  private static final class GrowingFile {
    final long number = FILE_NUMBERS.nextLong();
    final PartitionKey partition;
    final List<RowData> held = new ArrayList<>();
    @Nullable DataWriter<RowData> writer;
    int rows;

    GrowingFile(PartitionKey partition) {
      this.partition = partition;
    }
  }

  public TableFiles(TableName name, Table table, RowType columns) {
    this.name = name;
    this.table = table;
    writers =
        new FlinkFileWriterFactory.Builder(table)
            .dataSchema(table.schema())
            .dataFlinkType(columns)
            .dataFileFormat(FileFormat.PARQUET)
            .deleteFileFormat(FileFormat.PARQUET)
            .build();
    serializer = new RowDataSerializer(columns);
    wrapper = new RowDataWrapper(columns, table.schema().asStruct());
    partition = new PartitionKey(table.spec(), table.schema());
  }

  public RowLocation append(RowData row) {
    GrowingFile file = growing.get(partitionOf(row));
    if (file == null) {
      file = new GrowingFile(partition.copy());
      growing.put(file.partition, file);
      if (openFiles < OPEN_FILES_MAX) {
        file.writer = open(file);
      }
    }
    RowLocation location = new RowLocation(file.number, file.rows++);
    if (file.writer != null) {
      file.writer.write(row);
      if (file.rows % ROWS_BETWEEN_SIZE_CHECKS == 0 && file.writer.length() >= FILE_BYTES_TARGET) {
        complete(file);
      }
    } else {
      BinaryRowData copy = serializer.toBinaryRow(row).copy();
      file.held.add(copy);
      heldBytes += copy.getSizeInBytes() + HELD_ROW_OVERHEAD_BYTES;
      if (heldBytes > HELD_BYTES_MAX) {
        completeAll(candidate -> candidate.writer == null);
      }
    }
    return location;
  }

  /** Deletes a stored row; its values give its partition. */
  public void delete(RowLocation location, RowData row) {
    deletes
        .computeIfAbsent(
            location.file(), file -> new Deletes(partitionOf(row).copy(), new BitSet()))
        .positions()
        .set(location.position());
  }

  /** Deletes again, in one file, all that a file's delete files do. */
  void mergeDeletes(StoredFile file) {
    BitSet gone = new RowReader(table, table.schema()).livePositions(file.task(table));
    gone.flip(0, Math.toIntExact(file.data().recordCount()));
    deletes.put(number(file.data()), new Deletes(file.data().partition(), gone));
  }

  static long number(DataFile file) {
    int name = file.location().lastIndexOf('/') + 1;
    return HexFormat.fromHexDigitsToLong(file.location(), name, name + 2 * Long.BYTES);
  }

  /** Closes the files and hands them over; the writer can then go on with the next commit. */
  public Report.Written finish() {
    completeAll(file -> true);
    List<DeleteFile> deleteFiles = new ArrayList<>();
    deletes.forEach(
        (number, gone) -> {
          DataFile fresh = written.get(number);
          if (fresh != null && fresh.recordCount() == gone.positions().cardinality()) {
            // An outer join pads rows and takes them back; no reader needs to see either.
            written.remove(number);
            table.io().deleteFile(fresh.location());
          } else {
            deleteFiles.add(writeDeletes(dataLocation(number), gone));
          }
        });
    Report.Written report = new Report.Written(name, List.copyOf(written.values()), deleteFiles);
    written.clear();
    deletes.clear();
    return report;
  }

  /** Finishes, and sends the files to the committer if there are any. */
  public void report(Output<?> output) {
    Report.Written report = finish();
    if (!report.isEmpty()) {
      output.collect(Report.TAG, new StreamRecord<>(report));
    }
  }

  /** Removes the files that were never handed over. */
  @Override
  public void close() {
    growing.values().removeIf(file -> file.writer == null);
    completeAll(file -> true);
    written.values().forEach(file -> table.io().deleteFile(file.location()));
    written.clear();
  }

  private PartitionKey partitionOf(RowData row) {
    partition.partition(wrapper.wrap(row));
    return partition;
  }

  private DataWriter<RowData> open(GrowingFile file) {
    openFiles++;
    return writers.newDataWriter(output(dataLocation(file.number)), table.spec(), file.partition);
  }

  private void completeAll(Predicate<GrowingFile> which) {
    growing.values().stream().filter(which).toList().forEach(this::complete);
    heldBytes = 0;
  }

  private void complete(GrowingFile file) {
    growing.remove(file.partition);
    DataWriter<RowData> writer = file.writer != null ? file.writer : open(file);
    try (writer) {
      file.held.forEach(writer::write);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    openFiles--;
    written.put(file.number, writer.toDataFile());
  }

  private DeleteFile writeDeletes(String dataFile, Deletes gone) {
    String location = location(FILE_NUMBERS.nextLong(), "-deletes.parquet");
    PositionDeleteWriter<RowData> writer =
        writers.newPositionDeleteWriter(output(location), table.spec(), gone.partition());
    try (writer) {
      PositionDelete<RowData> delete = PositionDelete.create();
      gone.positions().stream().forEach(position -> writer.write(delete.set(dataFile, position)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toDeleteFile();
  }

  private EncryptedOutputFile output(String location) {
    return table.encryption().encrypt(table.io().newOutputFile(location));
  }

  private String dataLocation(long number) {
    return location(number, ".parquet");
  }

  /** Partition values stay out of paths: they are users' text. */
  private String location(long number, String suffix) {
    return table.location() + "/data/" + HexFormat.of().toHexDigits(number) + suffix;
  }
}
