package dev.refinery.rows;

import java.util.function.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableSupplier;

/** Maps rows by a function that cannot be serialized, and so is made where it runs. */
public final class Conversion extends RichMapFunction<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final SerializableSupplier<Function<RowData, ? extends RowData>> maker;
  private transient Function<RowData, ? extends RowData> function;

  public Conversion(SerializableSupplier<Function<RowData, ? extends RowData>> maker) {
    this.maker = maker;
  }

  @Override
  public void open(OpenContext context) {
    function = maker.get();
  }

  @Override
  public RowData map(RowData row) {
    return function.apply(row);
  }
}
