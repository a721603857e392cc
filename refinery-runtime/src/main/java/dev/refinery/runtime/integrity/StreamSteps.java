package dev.refinery.runtime.integrity;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.RowFunction;
import dev.refinery.runtime.join.JoinShape;
import dev.refinery.runtime.join.JoinWiring;
import dev.refinery.sql.algebra.JoinType;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;

/** Over changelogs. {@code tables} gives some columns of one. */
public record StreamSteps(String namespace, BiFunction<String, List<String>, Flow> tables)
    implements Steps<Flow> {
  @Override
  public Read<Flow> read(String table, List<String> columns) {
    Flow rows = tables.apply(table, columns);
    return new Read<>(rows, rows.columns());
  }

  @Override
  public List<Flow> apply(Flow rows, RowFunction function, List<RowType> outputs) {
    Flow first = rows.apply(function, outputs.get(0));
    return IntStream.range(0, outputs.size()).mapToObj(i -> first.side(i, outputs.get(i))).toList();
  }

  @Override
  public Flow union(Flow one, Flow other) {
    return one.union(other);
  }

  @Override
  public Flow leftJoin(String table, int number, Flow rows, Flow keys) {
    RowType left = rows.columns();
    JoinShape shape =
        new JoinShape(
            JoinType.LEFT,
            new JoinShape.Side(left, List.of(left.getFieldCount() - 1), JoinShape.Rows.ANY),
            new JoinShape.Side(keys.columns(), List.of(0), JoinShape.Rows.ONE),
            List.of(false));
    return JoinWiring.attach(
        rows,
        keys,
        shape,
        Holding.withText(left),
        new TableName(namespace, table),
        "hold/" + number);
  }

  @Override
  public Flow unlessFailed(String table, Flow passed, Flow failures) {
    failures.through(new FailGuard(new TableName(namespace, table)), "fail", failures.columns());
    return passed;
  }

  @Override
  public Flow orphans(Flow mentions) {
    return OrphanCounter.attach(mentions);
  }
}
