package dev.refinery.sql.scalar;

import dev.refinery.sql.algebra.Call;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Three-valued logic and choices. Each works out only the arguments that it needs. */
final class Logic {
  private Logic() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    return switch (call.name()) {
      case "AND" -> row -> connect(args, row, false);
      case "OR" -> row -> connect(args, row, true);
      case "NOT" -> Eval.strict(args.get(0), value -> !(Boolean) value);
      case "IS NULL" -> row -> args.get(0).of(row) == null;
      case "IS TRUE" -> row -> args.get(0).holdsFor(row);
      case "CASE" -> row -> choose(args, row);
      case "COALESCE" -> row -> firstValue(args, row);
      default -> null;
    };
  }

  private static @Nullable Boolean connect(List<Eval> args, RowData row, boolean decisive) {
    Boolean result = !decisive;
    for (Eval arg : args) {
      Boolean value = (Boolean) arg.of(row);
      if (value == null) {
        result = null;
      } else if (value == decisive) {
        return decisive;
      }
    }
    return result;
  }

  /** The arguments are pairs of a condition and its value, and last the value of ELSE. */
  private static @Nullable Object choose(List<Eval> args, RowData row) {
    int index = 0;
    while (index < args.size() - 1 && !args.get(index).holdsFor(row)) {
      index += 2;
    }
    return args.get(Math.min(index + 1, args.size() - 1)).of(row);
  }

  private static @Nullable Object firstValue(List<Eval> args, RowData row) {
    Object value = null;
    for (int i = 0; value == null && i < args.size(); i++) {
      value = args.get(i).of(row);
    }
    return value;
  }
}
