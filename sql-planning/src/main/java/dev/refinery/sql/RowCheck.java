package dev.refinery.sql;

import com.google.common.base.Throwables;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.jspecify.annotations.Nullable;

/** A SQL condition over single rows, compiled by Flink's planner and called directly. */
public final class RowCheck implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ExpressionEvaluator evaluator;
  private final RowData.FieldGetter[] arguments;
  private final Set<String> columns;
  private transient @Nullable MethodHandle handle;

  RowCheck(
      ExpressionEvaluator evaluator, List<RowData.FieldGetter> arguments, Set<String> columns) {
    this.columns = columns;
    this.evaluator = evaluator;
    this.arguments = arguments.toArray(RowData.FieldGetter[]::new);
  }

  public boolean readsAny(List<String> names) {
    return !names.isEmpty() && !Collections.disjoint(columns, names);
  }

  /** TRUE, FALSE or, for unknown, null. Throws what the expression throws, as a bad CAST does. */
  public @Nullable Boolean test(RowData row) {
    if (handle == null) {
      handle =
          evaluator
              .open(new FunctionContext(null, getClass().getClassLoader(), null))
              .asSpreader(Object[].class, arguments.length);
    }
    Object[] values = new Object[arguments.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = arguments[i].getFieldOrNull(row);
    }
    try {
      return (Boolean) handle.invokeExact(values);
    } catch (Throwable e) {
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    }
  }
}
