package dev.refinery.runtime.sql;

import static java.util.Objects.requireNonNull;

import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.RowFunction;
import dev.refinery.sql.schema.Fields;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Passes on the columns that SQL names, and no update that leaves all of them alone. */
public final class Projection implements RowFunction {
  private static final long serialVersionUID = 1L;

  private final RowData.FieldGetter[] getters;

  /** A table writer emits the two halves of an update one after the other, between barriers. */
  private transient Object @Nullable [] before;

  public Projection(RowType all, List<String> columns) {
    getters =
        columns.stream()
            .map(all::getFieldIndex)
            .map(index -> RowData.createFieldGetter(all.getTypeAt(index), index))
            .toArray(RowData.FieldGetter[]::new);
  }

  public static Flow of(Flow changelog, List<String> columns) {
    return changelog.apply(
        new Projection(changelog.columns(), columns), Fields.only(columns, changelog.columns()));
  }

  @Override
  public void apply(RowData row, Outputs out) {
    Object[] values = new Object[getters.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = getters[i].getFieldOrNull(row);
    }
    switch (row.getRowKind()) {
      case UPDATE_BEFORE -> before = values;
      case UPDATE_AFTER -> {
        if (!Arrays.deepEquals(before, values)) {
          out.emit(GenericRowData.ofKind(RowKind.UPDATE_BEFORE, requireNonNull(before)));
          out.emit(GenericRowData.ofKind(RowKind.UPDATE_AFTER, values));
        }
        before = null;
      }
      case INSERT, DELETE -> out.emit(GenericRowData.ofKind(row.getRowKind(), values));
    }
  }
}
