package dev.refinery.runtime.integrity;

import dev.refinery.runtime.join.JoinShape;
import dev.refinery.runtime.join.JoinWiring;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.schema.Fields;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Over changelogs. */
public final class StreamSteps implements Steps {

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
  public DataStream<RowData> unlessFailed(String uid, SingleOutputStreamOperator<RowData> passed) {
    FailGuard.attach(passed.getSideOutput(RuleGate.FAILURES), uid);
    return passed;
  }

  @Override
  public DataStream<RowData> orphans(DataStream<RowData> mentions) {
    return OrphanCounter.attach(mentions);
  }
}
