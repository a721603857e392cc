package dev.refinery.sql.scalar;

import com.google.common.primitives.Ints;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Literal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** The arguments of a call for one row, of which none is null. */
final class Args {
  private static final int PREPARED_MAX = 100;

  private final Object[] values;

  private Args(Object[] values) {
    this.values = values;
  }

  /** A function of them. It may give text as a Java string. */
  interface Body {
    @Nullable Object apply(Args args);
  }

  /** Null where an argument is. */
  static Eval strict(List<Eval> args, Body body) {
    return Eval.strict(
        args,
        values -> {
          Object result = body.apply(new Args(values));
          return result instanceof String text ? StringData.fromString(text) : result;
        });
  }

  /**
   * The arguments, with one text made into what it describes, such as a pattern. A constant is made
   * at once, so that a mistake in it shows at planning.
   */
  static List<Eval> prepared(Call call, List<Eval> args, int index, Function<String, ?> make) {
    if (index >= args.size()) {
      return args;
    }
    List<Eval> all = new ArrayList<>(args);
    Object constant = Literal.text(call.arg(index)).map(make).orElse(null);
    Map<String, Object> made = new HashMap<>();
    all.set(
        index,
        constant != null
            ? row -> constant
            : Eval.strict(
                args.get(index),
                text -> {
                  if (made.size() > PREPARED_MAX) {
                    made.clear();
                  }
                  return made.computeIfAbsent(text.toString(), make);
                }));
    return all;
  }

  int size() {
    return values.length;
  }

  Object get(int index) {
    return values[index];
  }

  <T> T get(int index, Class<T> kind) {
    return kind.cast(values[index]);
  }

  String text(int index) {
    return values[index].toString();
  }

  long number(int index) {
    return ((Number) values[index]).longValue();
  }

  /** A position or a length. Beyond an int, one is as far out as another. */
  int count(int index) {
    return Ints.saturatedCast(Math.max(number(index), -Integer.MAX_VALUE));
  }

  int count(int index, int ifAbsent) {
    return index < size() ? count(index) : ifAbsent;
  }
}
