package dev.refinery.sql.scalar;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.refinery.rows.SortKey;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Operator;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.UserCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;

/** Makes expressions ready to run. It opens the functions that they call, and closes them again. */
public final class Evaluator implements AutoCloseable {
  /** On a task's thread, this is the loader of the job's jars. */
  private final ClassLoader loader = Thread.currentThread().getContextClassLoader();

  private final List<AutoCloseable> opened = new ArrayList<>();

  public List<Eval> compile(Collection<? extends Expr> exprs, List<Column> input) {
    return exprs.stream().map(expr -> compile(expr, input)).toList();
  }

  /** For rows of the columns {@code input}. */
  public Eval compile(Expr expr, List<Column> input) {
    if (expr instanceof Literal literal) {
      Object value = literal.value();
      return row -> value;
    } else if (expr instanceof Column column) {
      int position = input.indexOf(column);
      checkState(position >= 0, "The input lacks %s", column);
      RowData.FieldGetter getter = RowData.createFieldGetter(column.type(), position);
      return row ->
          row instanceof GenericRowData boxed
              ? boxed.getField(position)
              : getter.getFieldOrNull(row);
    }
    Call call = (Call) expr;
    List<Eval> args = compile(call.args(), input);
    if (call.operator() instanceof Operator.Generated generated) {
      return generated(generated, args);
    } else if (call.operator() instanceof Operator.UserTable table) {
      return open(table.code()).rows(args);
    }
    try {
      return requireNonNull(Scalars.implement(call, args), call.name());
    } catch (RowFailure mistake) {
      // The argument became a constant only after it was bound.
      return row -> {
        throw mistake;
      };
    }
  }

  /** The rows of these values, from rows of the columns {@code input}. */
  public Function<RowData, GenericRowData> rows(
      Collection<? extends Expr> values, List<Column> input) {
    List<Eval> evals = compile(values, input);
    return row -> Eval.row(evals, row);
  }

  public Function<RowData, byte[]> sortKeys(List<SortField> order, List<Column> input) {
    SortKey key = SortField.key(order);
    List<Eval> evals = compile(Lists.transform(order, SortField::value), input);
    return row -> {
      Object[] values = new Object[evals.size()];
      Arrays.setAll(values, i -> evals.get(i).of(row));
      return key.of(values);
    };
  }

  public UserInstance open(UserCode code) {
    UserInstance instance = UserInstance.call(() -> new UserInstance(code, loader));
    opened.add(instance);
    return instance;
  }

  private Eval generated(Operator.Generated operator, List<Eval> args) {
    MapFunction<RowData, Object> function =
        UserInstance.call(
            () -> {
              MapFunction<RowData, Object> made = operator.code().newInstance(loader);
              FunctionUtils.openFunction(made, DefaultOpenContext.INSTANCE);
              return made;
            });
    opened.add(() -> FunctionUtils.closeFunction(function));
    return row -> {
      RowData values = Eval.row(args, row);
      return UserInstance.call(() -> function.map(values));
    };
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(opened);
  }
}
