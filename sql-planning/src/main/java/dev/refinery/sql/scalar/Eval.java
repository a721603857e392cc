package dev.refinery.sql.scalar;

import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** An expression that is ready to run, on one thread. Values are Flink's internal ones. */
public interface Eval {
  @Nullable Object of(RowData row);

  default boolean holdsFor(RowData row) {
    return Boolean.TRUE.equals(of(row));
  }

  /** Unlike AND, it stops at a condition that is unknown, which may guard the next. */
  static boolean allHold(List<Eval> conditions, RowData row) {
    for (Eval condition : conditions) {
      if (!condition.holdsFor(row)) {
        return false;
      }
    }
    return true;
  }

  /** A function of one value that is not null. */
  interface Unary {
    @Nullable Object apply(Object value);
  }

  /** A function of two such values. */
  interface Binary {
    @Nullable Object apply(Object first, Object second);
  }

  /** A function of any number of them. */
  interface Variadic {
    @Nullable Object apply(Object[] values);
  }

  /** Null where the argument is. */
  static Eval strict(Eval arg, Unary function) {
    return row -> {
      Object value = arg.of(row);
      return value == null ? null : function.apply(value);
    };
  }

  static Eval strict(Eval first, Eval second, Binary function) {
    return row -> {
      Object one = first.of(row);
      Object other = one == null ? null : second.of(row);
      return one == null || other == null ? null : function.apply(one, other);
    };
  }

  static Eval strict(List<Eval> args, Variadic function) {
    return row -> {
      Object[] values = new Object[args.size()];
      for (int i = 0; i < values.length; i++) {
        Object value = args.get(i).of(row);
        if (value == null) {
          return null;
        }
        values[i] = value;
      }
      return function.apply(values);
    };
  }

  /** A row of the values. */
  static GenericRowData row(List<Eval> values, RowData input) {
    GenericRowData row = new GenericRowData(input.getRowKind(), values.size());
    for (int i = 0; i < values.size(); i++) {
      row.setField(i, values.get(i).of(input));
    }
    return row;
  }
}
