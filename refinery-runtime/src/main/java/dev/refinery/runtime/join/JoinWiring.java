package dev.refinery.runtime.join;

import dev.refinery.lake.TableName;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.Packer;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Equality;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Puts a join into a job's graph. */
public final class JoinWiring {
  private JoinWiring() {}

  /** Adds a join of a table's plan. {@code watch} is given one on which rows can fail. */
  public static DataStream<RowData> attach(
      DataStream<RowData> left,
      DataStream<RowData> right,
      Relation.Join join,
      TableName table,
      String uid,
      Consumer<SingleOutputStreamOperator<?>> watch) {
    List<Equality> keys = Equality.keysOf(join);
    List<Expr> rest = new ArrayList<>(Conditions.conjuncts(join.condition()));
    keys.forEach(key -> rest.remove(key.conjunct()));
    JoinShape shape = JoinShape.of(join, keys);
    JoinOperator operator =
        rest.isEmpty()
            ? new EquiJoin(table, shape)
            : new ConditionalJoin(table, shape, join, Conditions.and(rest));
    SingleOutputStreamOperator<RowData> joined =
        attach(left, right, operator, Types.row(join.columns()), uid);
    if (!rest.isEmpty()) {
      watch.accept(joined);
    }
    return joined;
  }

  /** Adds a join on equal columns that no SQL stands for. */
  public static DataStream<RowData> attach(
      DataStream<RowData> left,
      DataStream<RowData> right,
      JoinShape shape,
      RowType result,
      String uid) {
    return attach(left, right, new EquiJoin(new TableName("", uid), shape), result, uid);
  }

  private static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> left,
      DataStream<RowData> right,
      JoinOperator join,
      RowType result,
      String uid) {
    JoinShape shape = join.shape;
    return ChangeBatch.byKey(
            left, new Packer(shape.left().columns(), shape.routing(true)), uid + "/left")
        .connect(
            ChangeBatch.byKey(
                right, new Packer(shape.right().columns(), shape.routing(false)), uid + "/right"))
        .transform("Join " + uid, InternalTypeInfo.of(result), join)
        .uid(uid);
  }
}
