package dev.refinery.runtime.integrity;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.join.JoinShape;
import dev.refinery.runtime.join.JoinWiring;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.schema.Fields;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Over changelogs. {@code reporters} is given each operator that reports to the committer. */
public record StreamSteps(String namespace, Consumer<SingleOutputStreamOperator<?>> reporters)
    implements Steps {

  @Override
  public DataStream<RowData> leftJoin(
      String uid, DataStream<RowData> rows, DataStream<RowData> keys) {
    RowType left = Fields.of(rows.getType());
    JoinShape shape =
        new JoinShape(
            JoinType.LEFT,
            new JoinShape.Side(left, List.of(left.getFieldCount() - 1), JoinShape.Rows.ANY),
            new JoinShape.Side(Fields.of(keys.getType()), List.of(0), JoinShape.Rows.ONE),
            List.of(false));
    return JoinWiring.attach(rows, keys, shape, Holding.withText(left), uid);
  }

  @Override
  public DataStream<RowData> unlessFailed(
      String table, SingleOutputStreamOperator<RowData> passed) {
    reporters.accept(
        passed
            .getSideOutput(RuleGate.FAILURES)
            .transform(
                "Guard " + table,
                RuleGate.FAILURES.getTypeInfo(),
                new FailGuard(new TableName(namespace, table)))
            .uid(table + "/fail"));
    return passed;
  }

  @Override
  public DataStream<RowData> orphans(DataStream<RowData> mentions) {
    return OrphanCounter.attach(mentions);
  }
}
