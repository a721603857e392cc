package dev.refinery.lake.read;

import dev.refinery.rows.RowValues;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.BaseCombinedScanTask;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.source.DataIterator;
import org.apache.iceberg.flink.source.RowDataFileScanTaskReader;
import org.apache.iceberg.types.TypeUtil;

/** Reads some columns of a table's files through Iceberg's own reader. Rows are reused. */
public final class RowReader implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Table table;
  private final Schema projection;

  public RowReader(Table table, Schema projection) {
    this.table = table instanceof SerializableTable ? table : SerializableTable.copyOf(table);
    this.projection = projection;
  }

  public RowType columns() {
    return FlinkSchemaUtil.convert(projection);
  }

  /** Gives the live rows of a file. */
  public void read(FileScanTask file, Consumer<RowData> rows) {
    read(file, projection, rows);
  }

  /** Gives the rows that a change removed, as deletes, and those that it added, as inserts. */
  public void read(FileChange change, Consumer<RowData> rows) {
    FileScanTask before = change.before();
    FileScanTask after = change.after();
    if (before != null && after != null) {
      BitSet liveBefore = livePositions(before);
      BitSet liveAfter = livePositions(after);
      readPositions(before, minus(liveBefore, liveAfter), as(RowKind.DELETE, rows));
      readPositions(after, minus(liveAfter, liveBefore), as(RowKind.INSERT, rows));
    } else if (before != null) {
      read(before, as(RowKind.DELETE, rows));
    } else if (after != null) {
      read(after, as(RowKind.INSERT, rows));
    }
  }

  /** Gives only the deletes of these changes, or only their inserts. */
  public void read(List<FileChange> changes, RowKind kind, Consumer<RowData> rows) {
    for (FileChange change : changes) {
      if ((kind == RowKind.DELETE ? change.before() : change.after()) != null) {
        read(
            change,
            row -> {
              if (row.getRowKind() == kind) {
                rows.accept(row);
              }
            });
      }
    }
  }

  /** Whether a file has a first row, and that passes. */
  public boolean startsWith(FileScanTask file, Predicate<RowData> test) {
    try (DataIterator<RowData> rows = open(file, projection)) {
      return rows.hasNext() && test.test(rows.next());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void read(FileScanTask file, Schema columns, Consumer<RowData> rows) {
    try (DataIterator<RowData> iterator = open(file, columns)) {
      iterator.forEachRemaining(rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataIterator<RowData> open(FileScanTask file, Schema columns) {
    return new DataIterator<>(
        new RowDataFileScanTaskReader(table.schema(), columns, null, true, List.of()),
        new BaseCombinedScanTask(file),
        table.io(),
        table.encryption());
  }

  private BitSet livePositions(FileScanTask file) {
    BitSet live = new BitSet();
    read(
        file,
        new Schema(MetadataColumns.ROW_POSITION),
        row -> live.set(Math.toIntExact(row.getLong(0))));
    return live;
  }

  /** Gives the live rows of a file, each with its position there and with a column to spare. */
  private void readWithPositions(FileScanTask file, ObjIntConsumer<RowData> rows) {
    int position = projection.columns().size();
    read(
        file,
        TypeUtil.join(projection, new Schema(MetadataColumns.ROW_POSITION)),
        row -> rows.accept(row, Math.toIntExact(row.getLong(position))));
  }

  private void readPositions(FileScanTask file, BitSet positions, Consumer<RowData> rows) {
    if (!positions.isEmpty()) {
      readWithPositions(
          file,
          (row, position) -> {
            if (positions.get(position)) {
              rows.accept(row);
            }
          });
    }
  }

  /** Iceberg's rows can be views that refuse a new kind, and can have columns to spare. */
  private Consumer<RowData> as(RowKind kind, Consumer<RowData> rows) {
    RowData.FieldGetter[] getters = RowValues.getters(columns());
    return row -> {
      GenericRowData changed = new GenericRowData(kind, getters.length);
      for (int i = 0; i < getters.length; i++) {
        changed.setField(i, getters[i].getFieldOrNull(row));
      }
      rows.accept(changed);
    };
  }

  private static BitSet minus(BitSet all, BitSet some) {
    BitSet rest = (BitSet) all.clone();
    rest.andNot(some);
    return rest;
  }
}
