package dev.refinery.sql.compiled;

import dev.refinery.rows.RowKey;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/**
 * A join on equal columns.
 *
 * @param nullsMatch for each pair of key columns, whether null equals null
 */
public record JoinShape(Type type, Side left, Side right, List<Boolean> nullsMatch)
    implements Serializable {
  /** Named as in Flink's plans. */
  public enum Type {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI
  }

  /**
   * One input.
   *
   * @param keys the positions of its columns that must equal the other's
   */
  public record Side(RowType columns, List<Integer> keys, Rows rows) implements Serializable {
    public RowKey key() {
      return RowKey.at(columns, keys);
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

  /** Whether the result has a row for each pair of partners, or only rows of the left. */
  public boolean yieldsPairs() {
    return type != Type.SEMI && type != Type.ANTI;
  }

  /** Whether a row of this side is in the result by itself, while it has partners or none. */
  public boolean yieldsSingle(boolean left, boolean partnered) {
    return switch (type) {
      case INNER -> false;
      case LEFT, ANTI -> left && !partnered;
      case RIGHT -> !left && !partnered;
      case FULL -> !partnered;
      case SEMI -> left && partnered;
    };
  }

  /** Whether it matters to a row of this side that its first partner comes or its last goes. */
  public boolean watchesPartners(boolean left) {
    return yieldsSingle(left, true) || yieldsSingle(left, false);
  }
}
