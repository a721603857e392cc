package dev.refinery.sql.session;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.util.Collections;
import java.util.List;
import java.util.Map;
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
  private final String functions;
  private transient @Nullable MethodHandle handle;

  RowCheck(
      ExpressionEvaluator evaluator, Map<String, RowData.FieldGetter> arguments, String functions) {
    this.evaluator = evaluator;
    this.arguments = arguments.values().toArray(RowData.FieldGetter[]::new);
    this.functions = functions;
    columns = Set.copyOf(arguments.keySet());
  }

  /** The top-level columns that it names. */
  public Set<String> columns() {
    return columns;
  }

  /** Stands for the code of the project's own functions that it calls; empty if there are none. */
  public String functions() {
    return functions;
  }

  /**
   * Call this first, so that a function which cannot start is not taken for a fault of each row.
   */
  public void open() {
    if (handle == null) {
      // On a task's thread, this is the loader of the job's jars.
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      handle =
          evaluator
              .open(new FunctionContext(null, loader, null))
              .asSpreader(Object[].class, arguments.length);
    }
  }

  public boolean readsAny(List<String> names) {
    return !names.isEmpty() && !Collections.disjoint(columns, names);
  }

  /** TRUE, FALSE or, for unknown, null. Throws what the expression throws, as a bad CAST does. */
  public @Nullable Boolean test(RowData row) {
    open();
    MethodHandle condition = requireNonNull(handle);
    Object[] values = new Object[arguments.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = arguments[i].getFieldOrNull(row);
    }
    try {
      return (Boolean) condition.invokeExact(values);
    } catch (Throwable e) {
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    }
  }
}
