package dev.refinery.sql.session;

import static java.util.Objects.requireNonNull;

import dev.refinery.sql.text.SqlWords;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluatorFactory;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Compiles {@link RowCheck}s. */
public final class RowChecks {
  private final ExpressionEvaluatorFactory compiler;

  public RowChecks(TableEnvironment tables) {
    // Flink hands its expression compiler only to a function that it is about to generate code for.
    Borrower borrower = new Borrower();
    tables.fromValues(1).select(Expressions.call(borrower)).explain();
    compiler = requireNonNull(borrower.compiler);
  }

  public RowCheck compile(String condition, RowType columns, String functions) {
    List<DataTypes.Field> fields = new ArrayList<>();
    Map<String, RowData.FieldGetter> getters = new LinkedHashMap<>();
    for (String name : SqlWords.names(condition)) {
      int index = columns.getFieldIndex(name);
      if (index >= 0) {
        LogicalType type = columns.getTypeAt(index);
        fields.add(DataTypes.FIELD(name, DataTypes.of(type).toInternal()));
        getters.put(name, RowData.createFieldGetter(type, index));
      }
    }
    return new RowCheck(
        compiler.createEvaluator(
            "(" + condition + "\n)", DataTypes.BOOLEAN(), fields.toArray(DataTypes.Field[]::new)),
        getters,
        functions);
  }

  /** A function that keeps the compiler which it is shown. */
  public static final class Borrower extends ScalarFunction implements SpecializedFunction {
    private static final long serialVersionUID = 1L;

    private transient @Nullable ExpressionEvaluatorFactory compiler;

    public boolean eval() {
      return true;
    }

    @Override
    public UserDefinedFunction specialize(SpecializedContext context) {
      compiler = context;
      return this;
    }
  }
}
