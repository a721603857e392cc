package dev.refinery.sql.aggregate;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.refinery.rows.sorted.PageStore;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.UserCode;
import dev.refinery.sql.scalar.Evaluator;
import dev.refinery.sql.scalar.UserInstance;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** The accumulator of a user's aggregate function that can take a row back. */
final class UserAccumulator implements Accumulator {
  /** What all accumulators of one call share. */
  private record Shared(
      UserInstance instance,
      AggregateFunction<Object, Object> function,
      Function<RowData, GenericRowData> args,
      Method accumulate,
      Optional<Method> retract,
      DataStructureConverter<Object, Object> state,
      TypeSerializer<Object> serializer,
      TypeSerializer<Object> results) {
    @Nullable Object resultOf(Object accumulator) {
      Object result = instance.toInternal(function.getValue(accumulator));
      return result == null ? null : results.copy(result);
    }
  }

  private final Shared shared;
  private Object state;

  private UserAccumulator(Shared shared) {
    this.shared = shared;
    state = shared.function.createAccumulator();
  }

  @SuppressWarnings("unchecked")
  static Function<@Nullable PageStore, Accumulator> factory(
      UserCode code, AggregateCall call, List<Column> input, Evaluator evaluator) {
    UserInstance instance = evaluator.open(code);
    DataType state = requireNonNull(code.accumulator());
    Shared shared =
        new Shared(
            instance,
            (AggregateFunction<Object, Object>) instance.function(),
            evaluator.rows(call.args(), input),
            UserInstance.find(code, UserDefinedFunctionHelper.AGGREGATE_ACCUMULATE).orElseThrow(),
            UserInstance.find(code, UserDefinedFunctionHelper.AGGREGATE_RETRACT),
            instance.converter(state),
            InternalSerializers.create(state.getLogicalType()),
            InternalSerializers.create(code.result().getLogicalType()));
    if (shared.retract.isPresent()) {
      return pages -> new UserAccumulator(shared);
    }
    SortedValues.Layout layout =
        new SortedValues.Layout(
            Lists.transform(call.args(), SortField::ascending), call.args(), input, evaluator);
    return pages -> new Replaying(shared, layout, pages);
  }

  @Override
  public void add(RowData row, long copies) {
    GenericRowData args = shared.args.apply(row);
    for (long left = Math.abs(copies); left > 0; left--) {
      shared.instance.invoke(
          copies > 0 ? shared.accumulate : shared.retract.orElseThrow(), state, args);
    }
  }

  @Override
  public @Nullable Object result() {
    return shared.resultOf(state);
  }

  @Override
  public void write(DataOutputSerializer out) throws IOException {
    shared.serializer.serialize(shared.state.toInternal(state), out);
  }

  @Override
  public void read(DataInputDeserializer in) throws IOException {
    state = shared.state.toExternal(shared.serializer.deserialize(in));
  }

  /**
   * For a function without {@code retract}: it gets all the rows again, ordered by its arguments.
   */
  private static final class Replaying extends SortedValues {
    private final Shared shared;

    Replaying(Shared shared, Layout layout, @Nullable PageStore pages) {
      super(layout, pages);
      this.shared = shared;
    }

    @Override
    public @Nullable Object result() {
      Object accumulator = shared.function.createAccumulator();
      forEach(args -> shared.instance.invoke(shared.accumulate, accumulator, args));
      return shared.resultOf(accumulator);
    }
  }
}
