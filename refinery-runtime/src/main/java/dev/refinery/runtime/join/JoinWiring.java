package dev.refinery.runtime.join;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Equality;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Types;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/** Puts a join into a job's dataflow. */
public final class JoinWiring {
  private JoinWiring() {}

  /** Adds a join of a table's plan. */
  public static Flow attach(
      Flow left, Flow right, Relation.Join join, TableName table, String uid) {
    List<Equality> keys = Equality.keysOf(join);
    List<Expr> rest = new ArrayList<>(Conditions.conjuncts(join.condition()));
    keys.forEach(key -> rest.remove(key.conjunct()));
    JoinShape shape = JoinShape.of(join, keys);
    JoinStep step =
        rest.isEmpty()
            ? new EquiJoin(table, shape)
            : new ConditionalJoin(table, shape, join, Conditions.and(rest));
    return attach(left, right, step, Types.row(join.columns()), uid);
  }

  /** Adds a join on equal columns that no SQL stands for. */
  public static Flow attach(
      Flow left, Flow right, JoinShape shape, RowType result, TableName table, String uid) {
    return attach(left, right, new EquiJoin(table, shape), result, uid);
  }

  private static Flow attach(Flow left, Flow right, JoinStep join, RowType result, String uid) {
    JoinShape shape = join.shape;
    return left.dataflow()
        .exchange(
            join,
            uid,
            result,
            left.as(shape.left().columns()).routed(shape.routing(true)),
            right.as(shape.right().columns()).routed(shape.routing(false)));
  }
}
