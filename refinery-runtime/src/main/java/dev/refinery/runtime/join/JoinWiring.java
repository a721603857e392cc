package dev.refinery.runtime.join;

import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Packer;
import dev.refinery.sql.compiled.JoinShape;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Puts an {@link EquiJoin} into a job's graph, mostly in the place of Flink's join. */
public final class JoinWiring {
  private JoinWiring() {}

  /** Adds a join that no SQL stands for. */
  public static DataStream<RowData> attach(
      DataStream<RowData> left,
      DataStream<RowData> right,
      JoinShape shape,
      RowType result,
      String uid) {
    return ChangeBatch.byKey(left, shape.left().columns(), shape.left().key(), uid + "/left")
        .connect(
            ChangeBatch.byKey(right, shape.right().columns(), shape.right().key(), uid + "/right"))
        .transform("Join " + uid, InternalTypeInfo.of(result), new EquiJoin(shape))
        .uid(uid);
  }

  /**
   * Each input of the node must be a placeholder that feeds nothing else; it becomes the packer.
   */
  public static void replace(StreamGraph graph, StreamNode join, JoinShape shape) {
    KeySelector<ChangeBatch, Packed> key = ChangeBatch::firstKey;
    join.setOperatorFactory(SimpleOperatorFactory.of(new EquiJoin(shape)));
    join.setSerializersIn(ChangeBatch.TYPE.serializer(), ChangeBatch.TYPE.serializer());
    join.setStatePartitioners(key, key);
    join.setStateKeySerializer(Packed.TYPE.serializer());
    for (StreamEdge edge : join.getInEdges()) {
      JoinShape.Side side = edge.getTypeNumber() == 1 ? shape.left() : shape.right();
      StreamNode packer = graph.getSourceVertex(edge);
      packer.setOperatorFactory(SimpleOperatorFactory.of(new Packer(side.columns(), side.key())));
      packer.setSerializerOut(ChangeBatch.TYPE.serializer());
      // Flink sets the number of key groups when the job starts.
      edge.setPartitioner(new KeyGroupStreamPartitioner<>(key, 1));
    }
  }
}
