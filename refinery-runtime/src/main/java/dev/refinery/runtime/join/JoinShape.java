package dev.refinery.runtime.join;

import com.google.common.collect.Lists;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Equality;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.RowFacts;
import dev.refinery.sql.algebra.Types;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/**
 * A join's inputs, and which of their columns must be equal.
 *
 * @param nullsMatch for each pair of key columns, whether null equals null
 */
public record JoinShape(JoinType type, Side left, Side right, List<Boolean> nullsMatch)
    implements Serializable {
  /**
   * One input.
   *
   * @param keys the positions of its columns that must equal the other's
   */
  public record Side(RowType columns, List<Integer> keys, Rows rows) implements Serializable {
    static Side of(Relation input, List<Expr> keys) {
      List<Column> columns = input.columns();
      Rows rows =
          keys.containsAll(columns) || RowFacts.isUniqueIn(input, keys)
              ? Rows.ONE
              : RowFacts.isAlwaysDistinct(input) ? Rows.DISTINCT : Rows.ANY;
      return new Side(Types.row(columns), keys.stream().map(columns::indexOf).toList(), rows);
    }
  }

  /** What is known of an input's rows for one key. */
  public enum Rows {
    /** One row at a barrier, though perhaps many copies of it. */
    ONE,

    /** No two are equal at any time. */
    DISTINCT,
    ANY
  }

  static JoinShape of(Relation.Join join, List<Equality> keys) {
    return new JoinShape(
        join.type(),
        Side.of(join.left(), Lists.transform(keys, Equality::left)),
        Side.of(join.right(), Lists.transform(keys, Equality::right)),
        keys.stream().map(Equality::nullsMatch).toList());
  }

  Side side(boolean isLeft) {
    return isLeft ? left : right;
  }

  /**
   * Without keys, each subtask has a share of the left and all of the right, unless it must know
   * whether a right row has any partner.
   */
  Routing routing(boolean isLeft) {
    Side side = side(isLeft);
    if (!side.keys.isEmpty()) {
      return new Routing.ByKey(RowKey.at(side.columns, side.keys));
    }
    return type == JoinType.FULL
        ? new Routing.Single()
        : isLeft ? new Routing.Spread() : new Routing.Broadcast();
  }
}
