package dev.refinery.runtime.integrity;

import dev.refinery.runtime.flow.RowFunction;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/**
 * What {@link Integrity} does to rows of the kind {@code S}. A stream and batch share none of it.
 */
public interface Steps<S> {
  /** Some columns of a table, with the types that they have now: a struct may have grown. */
  record Read<S>(S rows, RowType columns) {}

  Read<S> read(String table, List<String> columns);

  /** The rows of each of the function's outputs. */
  List<S> apply(S rows, RowFunction function, List<RowType> outputs);

  default S apply(S rows, RowFunction function, RowType output) {
    return apply(rows, function, List.of(output)).get(0);
  }

  S union(S one, S other);

  /** Each row, whose last column is a key's text, followed by its match in {@code keys} or null. */
  S leftJoin(String table, int number, S rows, S keys);

  /** The rows that a {@link RuleGate} passed. Its failures pause the table, or end a batch job. */
  S unlessFailed(String table, S passed, S failures);

  /** Of {@link Mentions}, the rows of the audit table of orphans. */
  S orphans(S mentions);
}
