package dev.refinery.runtime.sql;

import static java.util.Objects.requireNonNull;

import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.session.Feed;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Passes on the columns that SQL names, and no update that leaves all of them alone. */
public final class Projection implements FlatMapFunction<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final RowData.FieldGetter[] getters;

  /** A table writer emits the two halves of an update one after the other, between barriers. */
  private transient Object @Nullable [] before;

  private Projection(RowData.FieldGetter[] getters) {
    this.getters = getters;
  }

  public static Feed.Rows attach(DataStream<RowData> changelog, List<String> columns) {
    RowType all = Fields.of(changelog.getType());
    RowData.FieldGetter[] getters =
        columns.stream()
            .map(all::getFieldIndex)
            .map(index -> RowData.createFieldGetter(all.getTypeAt(index), index))
            .toArray(RowData.FieldGetter[]::new);
    RowType projected = Fields.only(columns, all);
    return new Feed.Rows(
        changelog.flatMap(new Projection(getters), InternalTypeInfo.of(projected)), all);
  }

  @Override
  public void flatMap(RowData row, Collector<RowData> out) {
    Object[] values = new Object[getters.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = getters[i].getFieldOrNull(row);
    }
    switch (row.getRowKind()) {
      case UPDATE_BEFORE -> before = values;
      case UPDATE_AFTER -> {
        if (!Arrays.deepEquals(before, values)) {
          out.collect(GenericRowData.ofKind(RowKind.UPDATE_BEFORE, requireNonNull(before)));
          out.collect(GenericRowData.ofKind(RowKind.UPDATE_AFTER, values));
        }
        before = null;
      }
      case INSERT, DELETE -> out.collect(GenericRowData.ofKind(row.getRowKind(), values));
    }
  }
}
