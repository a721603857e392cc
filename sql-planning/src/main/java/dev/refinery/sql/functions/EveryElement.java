package dev.refinery.sql.functions;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.ArgumentTypeStrategy;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.Signature;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * An array of structs with a struct of nulls for each null. Flink's UNNEST skips a null struct,
 * though it keeps a null number, and WITH ORDINALITY it misplaces the position.
 */
public final class EveryElement extends ScalarFunction implements SpecializedFunction {
  public static final String NAME = "EVERY_ELEMENT";
  private static final long serialVersionUID = 1L;

  private final int fields;

  public EveryElement() {
    this(0);
  }

  private EveryElement(int fields) {
    this.fields = fields;
  }

  public @Nullable ArrayData eval(@Nullable ArrayData array) {
    if (array == null || IntStream.range(0, array.size()).noneMatch(array::isNullAt)) {
      return array;
    }
    Object[] elements = new Object[array.size()];
    Arrays.setAll(
        elements, i -> array.isNullAt(i) ? new GenericRowData(fields) : array.getRow(i, fields));
    return new GenericArrayData(elements);
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return new EveryElement(struct(context.getCallContext()).orElseThrow().getFieldCount());
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(InputTypeStrategies.sequence(new ArrayOfStructs()))
        .outputTypeStrategy(call -> struct(call).map(EveryElement::withNullableFields))
        .build();
  }

  private static Optional<RowType> struct(CallContext call) {
    return call.getArgumentDataTypes().get(0).getLogicalType() instanceof ArrayType array
            && array.getElementType() instanceof RowType struct
            && struct.isNullable()
        ? Optional.of(struct)
        : Optional.empty();
  }

  private static DataType withNullableFields(RowType struct) {
    List<RowType.RowField> fields =
        struct.getFields().stream()
            .map(field -> new RowType.RowField(field.getName(), field.getType().copy(true)))
            .toList();
    return DataTypes.of(new ArrayType(new RowType(fields))).toInternal();
  }

  private static final class ArrayOfStructs implements ArgumentTypeStrategy {
    @Override
    public Optional<DataType> inferArgumentType(CallContext call, int position, boolean strict) {
      return struct(call).map(unused -> call.getArgumentDataTypes().get(position).toInternal());
    }

    @Override
    public Signature.Argument getExpectedArgument(FunctionDefinition function, int position) {
      return Signature.Argument.ofGroup("ARRAY OF ROW");
    }
  }
}
