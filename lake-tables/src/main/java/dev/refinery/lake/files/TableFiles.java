package dev.refinery.lake.files;

import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows into data files, one file at a time for each partition. Nothing is visible until the
 * files are added to the table.
 */
public final class TableFiles implements AutoCloseable {
  public static final String DATA = "data";

  /** Rows of further partitions wait in memory, so that many partitions do not mean tiny files. */
  private static final int OPEN_FILES_MAX = 16;

  private static final long HELD_BYTES_MAX = 64L << 20;
  private static final int HELD_ROW_OVERHEAD_BYTES = 50;
  private static final int ROWS_BETWEEN_SIZE_CHECKS = 1000;
  private static final long FILE_BYTES_TARGET = 128L << 20;

  private final Table table;
  private final PartitionSpec spec;
  private final String folder;
  private final FileOutputs outputs;
  private final RowFormat format;
  private final RowDataWrapper wrapper;
  private final PartitionKey partition;
  private final Map<PartitionKey, GrowingFile> growing = new LinkedHashMap<>();
  private final List<DataFile> written = new ArrayList<>();
  private int openFiles;
  private long heldBytes;

  private static final class GrowingFile {
    final String location;
    final PartitionKey partition;
    final List<Packed> held = new ArrayList<>();
    @Nullable DataWriter<RowData> writer;
    int rows;

    GrowingFile(String location, PartitionKey partition) {
      this.location = location;
      this.partition = partition;
    }
  }

  public TableFiles(Table table, RowType columns) {
    this(table, columns, table.spec(), DATA);
  }

  public TableFiles(Table table, RowType columns, PartitionSpec spec, String folder) {
    this.table = table;
    this.spec = spec;
    this.folder = folder;
    outputs = new FileOutputs(table, columns);
    format = new RowFormat(columns);
    wrapper = new RowDataWrapper(columns, table.schema().asStruct());
    partition = new PartitionKey(spec, table.schema());
  }

  /** Returns the location of the file that gets the row. */
  public String append(RowData row) {
    partition.partition(wrapper.wrap(row));
    GrowingFile file = growing.get(partition);
    if (file == null) {
      file = new GrowingFile(outputs.newLocation(folder, ""), partition.copy());
      growing.put(file.partition, file);
      if (openFiles < OPEN_FILES_MAX) {
        file.writer = open(file);
      }
    }
    if (file.writer != null) {
      file.writer.write(row);
      if (++file.rows % ROWS_BETWEEN_SIZE_CHECKS == 0
          && file.writer.length() >= FILE_BYTES_TARGET) {
        complete(file);
      }
    } else {
      Packed packed = format.pack(row);
      file.held.add(packed);
      heldBytes += packed.size() + HELD_ROW_OVERHEAD_BYTES;
      if (heldBytes > HELD_BYTES_MAX) {
        completeAll(candidate -> candidate.writer == null);
      }
    }
    return file.location;
  }

  /** Closes the files and hands them over; the writer can then go on with the next commit. */
  public List<DataFile> finish() {
    completeAll(file -> true);
    List<DataFile> files = List.copyOf(written);
    written.clear();
    return files;
  }

  /** Removes the files that were never handed over. */
  @Override
  public void close() {
    growing.values().removeIf(file -> file.writer == null);
    finish().forEach(file -> table.io().deleteFile(file.location()));
  }

  private DataWriter<RowData> open(GrowingFile file) {
    openFiles++;
    return outputs.openData(file.location, spec, file.partition);
  }

  private void completeAll(Predicate<GrowingFile> which) {
    growing.values().stream().filter(which).toList().forEach(this::complete);
    heldBytes = 0;
  }

  private void complete(GrowingFile file) {
    growing.remove(file.partition);
    DataWriter<RowData> writer = file.writer != null ? file.writer : open(file);
    try (writer) {
      file.held.forEach(row -> writer.write(format.unpack(row)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    openFiles--;
    written.add(writer.toDataFile());
  }
}
