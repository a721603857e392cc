package dev.refinery.bench.lake;

import dev.refinery.bench.workload.Checksum;
import dev.refinery.bench.workload.Output;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;
import org.jspecify.annotations.Nullable;

/** The Paimon tables in the database {@code bench} of a warehouse. */
public record PaimonLake(Path warehouse) implements Lake {
  @Override
  public long rawRecords(String topic) {
    return table("raw_" + topic).newReadBuilder().newScan().plan().splits().stream()
        .mapToLong(Split::rowCount)
        .sum();
  }

  @Override
  public long snapshots(Output table) {
    return Objects.requireNonNull(table(table.tableName()).snapshotManager().latestSnapshotId());
  }

  @Override
  public Checksum checksum(Output output) {
    FileStoreTable table = table(output.tableName());
    RowType columns = table.rowType().project(output.columns());
    ReadBuilder read = table.newReadBuilder().withReadType(columns);
    Checksum checksum = new Checksum(output);
    try (RecordReader<InternalRow> rows = read.newRead().createReader(read.newScan().plan())) {
      rows.forEachRemaining(row -> checksum.add(values(row, columns)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return checksum;
  }

  private FileStoreTable table(String name) {
    return FileStoreTableFactory.create(
        LocalFileIO.create(), new org.apache.paimon.fs.Path(warehouse + "/bench.db/" + name));
  }

  private static List<@Nullable Object> values(InternalRow row, RowType columns) {
    List<@Nullable Object> values = new ArrayList<>();
    for (DataField column : columns.getFields()) {
      Object value = InternalRowUtils.get(row, values.size(), column.type());
      if (value instanceof Decimal decimal) {
        values.add(decimal.toBigDecimal());
      } else if (value instanceof Integer days) {
        values.add(LocalDate.ofEpochDay(days));
      } else {
        values.add(value);
      }
    }
    return values;
  }
}
