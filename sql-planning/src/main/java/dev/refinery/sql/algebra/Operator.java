package dev.refinery.sql.algebra;

import java.io.Serializable;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;

/** What a {@link Call} calls. */
public sealed interface Operator extends Serializable {
  /** In upper case, and followed by its keywords, as in {@code EXTRACT YEAR}. */
  String name();

  default boolean isDeterministic() {
    return true;
  }

  /** One that {@code Scalars} has. */
  record Own(String name) implements Operator {}

  /**
   * One of Flink's, or a user's scalar function.
   *
   * @param code takes a row of the arguments
   */
  record Generated(
      String name, boolean isDeterministic, GeneratedFunction<MapFunction<RowData, Object>> code)
      implements Operator {
    @Override
    public boolean equals(Object other) {
      return other instanceof Generated generated && generated.name.equals(name);
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }
  }

  /** A user's table function, which gives its rows as an array. */
  record UserTable(UserCode code) implements Operator {
    @Override
    public String name() {
      return code.name();
    }

    @Override
    public boolean isDeterministic() {
      return code.function().isDeterministic();
    }
  }
}
