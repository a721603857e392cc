package dev.refinery.sql.batch;

import dev.refinery.rows.OpaqueType;
import dev.refinery.sql.aggregate.Accumulator;
import dev.refinery.sql.aggregate.Aggregator;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Eval;
import dev.refinery.sql.scalar.Evaluator;
import dev.refinery.sql.scalar.Nested;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.ArgumentCount;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.ConstantArgumentCount;
import org.apache.flink.table.types.inference.InputTypeStrategy;
import org.apache.flink.table.types.inference.Signature;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A plan's expressions and aggregates as functions of the columns that they use. */
public final class BatchFunctions {
  private BatchFunctions() {}

  private static DataType internal(LogicalType type) {
    return DataTypes.of(Types.inRow(type)).toInternal();
  }

  private static TypeInference.Builder signature(LogicalType result) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(new AsTheyAre())
        .outputTypeStrategy(TypeStrategies.explicit(internal(result)));
  }

  private static final class AsTheyAre implements InputTypeStrategy {
    @Override
    public ArgumentCount getArgumentCount() {
      return ConstantArgumentCount.any();
    }

    @Override
    public Optional<List<DataType>> inferInputTypes(CallContext call, boolean throwOnFailure) {
      return Optional.of(call.getArgumentDataTypes().stream().map(DataType::toInternal).toList());
    }

    @Override
    public List<Signature> getExpectedSignatures(FunctionDefinition function) {
      return List.of(Signature.of());
    }
  }

  /** An expression. */
  public static final class Scalar extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private final Expr expr;
    private final List<Column> input;
    private transient Evaluator evaluator;
    private transient Eval eval;

    public Scalar(Expr expr, List<Column> input) {
      this.expr = expr;
      this.input = input;
    }

    @Override
    public void open(FunctionContext context) {
      evaluator = new Evaluator();
      eval = evaluator.compile(expr, input);
    }

    public @Nullable Object eval(@Nullable Object... values) {
      return eval.of(GenericRowData.of(values));
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
      return signature(expr.type()).build();
    }

    @Override
    public void close() throws Exception {
      IOUtils.closeAll(evaluator);
    }
  }

  /** Each element of an array, with its position. */
  public static final class Elements extends TableFunction<RowData> {
    private static final long serialVersionUID = 1L;

    private final LogicalType element;

    public Elements(LogicalType element) {
      this.element = element;
    }

    public void eval(@Nullable ArrayData array) {
      List<@Nullable Object> elements = array == null ? List.of() : Nested.elements(element, array);
      for (int i = 0; i < elements.size(); i++) {
        collect(GenericRowData.of(elements.get(i), i + 1));
      }
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
      return signature(RowType.of(element, Types.INT)).build();
    }
  }

  /** An aggregate for which Flink has none, or a wrong one. */
  public static final class Aggregate extends AggregateFunction<Object, Accumulator> {
    private static final long serialVersionUID = 1L;

    private final AggregateCall call;
    private final List<Column> input;
    private transient Evaluator evaluator;
    private transient Aggregator aggregator;

    public Aggregate(AggregateCall call, List<Column> input) {
      this.call = call;
      this.input = input;
    }

    @Override
    public void open(FunctionContext context) {
      evaluator = new Evaluator();
      aggregator = new Aggregator(call, input, true, evaluator);
    }

    @Override
    public Accumulator createAccumulator() {
      return aggregator.create(null);
    }

    public void accumulate(Accumulator accumulator, @Nullable Object... values) {
      accumulator.add(GenericRowData.of(values), 1);
    }

    @Override
    public @Nullable Object getValue(Accumulator accumulator) {
      return accumulator.result();
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
      return signature(call.type())
          .accumulatorTypeStrategy(
              TypeStrategies.explicit(
                  DataTypes.RAW(Accumulator.class, new InMemory().serializer())))
          .build();
    }

    @Override
    public void close() throws Exception {
      IOUtils.closeAll(evaluator);
    }
  }

  /** Flink works out one group at a time, in one phase, and so stores no accumulator. */
  private static final class InMemory extends OpaqueType<Accumulator> {
    private static final long serialVersionUID = 1L;

    InMemory() {
      super(Accumulator.class);
    }

    @Override
    public void write(Accumulator value, DataOutputView out) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Accumulator read(DataInputView in) {
      throw new UnsupportedOperationException();
    }
  }
}
