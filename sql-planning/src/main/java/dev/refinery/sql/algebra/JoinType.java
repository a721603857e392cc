package dev.refinery.sql.algebra;

/** A right join is a left join with its inputs swapped. */
public enum JoinType {
  INNER,
  LEFT,
  FULL,
  SEMI,
  ANTI;

  /** Whether the result has a row for each pair of partners, or only rows of the left. */
  public boolean yieldsPairs() {
    return this != SEMI && this != ANTI;
  }

  /** Whether a row of this side is in the result by itself, while it has partners or none. */
  public boolean yieldsSingle(boolean left, boolean partnered) {
    return switch (this) {
      case INNER -> false;
      case LEFT, ANTI -> left && !partnered;
      case FULL -> !partnered;
      case SEMI -> left && partnered;
    };
  }

  /** Whether it matters to a row of this side that its first partner comes or its last goes. */
  public boolean watchesPartners(boolean left) {
    return yieldsSingle(left, true) || yieldsSingle(left, false);
  }
}
