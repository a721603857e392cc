package dev.refinery.sql.scalar;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.refinery.sql.algebra.UserCode;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.extraction.ExtractionUtils;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.util.Collector;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** A user's table or aggregate function, open, and called with Flink's internal values. */
public final class UserInstance implements AutoCloseable {
  private final UserCode code;
  private final ClassLoader loader;
  private final UserDefinedFunction function;
  private final List<DataStructureConverter<Object, Object>> args;
  private final DataStructureConverter<Object, Object> result;

  UserInstance(UserCode code, ClassLoader loader) throws Exception {
    this.code = code;
    this.loader = loader;
    function = InstantiationUtil.clone(code.function(), loader);
    args = code.args().stream().map(this::converter).toList();
    result = converter(code.result());
    function.open(new FunctionContext(null, loader, null));
  }

  public UserDefinedFunction function() {
    return function;
  }

  public DataStructureConverter<Object, Object> converter(DataType type) {
    DataStructureConverter<Object, Object> converter = DataStructureConverters.getConverter(type);
    converter.open(loader);
    return converter;
  }

  /** Converters reuse what they give, so this is valid until the next result. */
  public @Nullable Object toInternal(@Nullable Object value) {
    return result.toInternalOrNull(value);
  }

  /** The method of this name that takes the call's arguments, after an aggregate's accumulator. */
  public static Optional<Method> find(UserCode code, String name) {
    Class<?>[] types =
        Stream.concat(Stream.ofNullable(code.accumulator()), code.args().stream())
            .map(DataType::getConversionClass)
            .toArray(Class<?>[]::new);
    List<Method> fitting =
        ExtractionUtils.collectMethods(code.function().getClass(), name).stream()
            .filter(
                method ->
                    ExtractionUtils.isInvokable(ExtractionUtils.Autoboxing.JVM, method, types))
            .toList();
    return fitting.stream()
        .filter(method -> Arrays.equals(method.getParameterTypes(), types))
        .findFirst()
        .or(() -> fitting.stream().findFirst());
  }

  /** Calls a method that {@link #find} has found, with a row of arguments. */
  public void invoke(Method method, @Nullable Object accumulator, GenericRowData values) {
    List<@Nullable Object> all = new ArrayList<>();
    if (code.accumulator() != null) {
      all.add(accumulator);
    }
    for (int i = 0; i < args.size(); i++) {
      all.add(args.get(i).toExternalOrNull(values.getField(i)));
    }
    int last = method.getParameterCount() - 1;
    if (method.isVarArgs()
        && !(all.size() == last + 1
            && method.getParameterTypes()[last].isInstance(all.get(last)))) {
      List<@Nullable Object> rest = all.subList(last, all.size());
      Object array =
          Array.newInstance(method.getParameterTypes()[last].getComponentType(), rest.size());
      for (int i = 0; i < rest.size(); i++) {
        Array.set(array, i, rest.get(i));
      }
      rest.clear();
      all.add(array);
    }
    call(() -> method.invoke(function, all.toArray()));
  }

  /** What a table function gives for each row, as an array. */
  @SuppressWarnings("unchecked")
  Eval rows(List<Eval> values) {
    Method eval = find(code, UserDefinedFunctionHelper.TABLE_EVAL).orElseThrow();
    TypeSerializer<Object> copier = InternalSerializers.create(code.result().getLogicalType());
    List<@Nullable Object> rows = new ArrayList<>();
    ((TableFunction<Object>) function)
        .setCollector(
            new Collector<>() {
              @Override
              public void collect(@Nullable Object value) {
                Object internal = toInternal(value);
                // As in Flink, a null row is none, but a null value is one.
                if (internal != null
                    || !LogicalTypeChecks.isCompositeType(code.result().getLogicalType())) {
                  rows.add(internal == null ? null : copier.copy(internal));
                }
              }

              @Override
              public void close() {}
            });
    return row -> {
      rows.clear();
      invoke(eval, null, Eval.row(values, row));
      return new GenericArrayData(rows.toArray());
    };
  }

  /** Calls code that may throw anything. */
  static <T> T call(Callable<T> code) {
    try {
      return code.call();
    } catch (Exception e) {
      Throwable cause = e instanceof InvocationTargetException ? requireNonNull(e.getCause()) : e;
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(cause);
    }
  }

  @Override
  public void close() throws Exception {
    function.close();
  }
}
