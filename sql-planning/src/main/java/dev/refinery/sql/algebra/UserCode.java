package dev.refinery.sql.algebra;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A user's table or aggregate function, with the Java types that it takes and gives in one call.
 *
 * @param accumulator of an aggregate
 */
public record UserCode(
    String name,
    UserDefinedFunction function,
    List<DataType> args,
    @Nullable DataType accumulator,
    DataType result)
    implements Serializable {
  @Override
  public boolean equals(Object other) {
    return other instanceof UserCode code && code.name.equals(name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
