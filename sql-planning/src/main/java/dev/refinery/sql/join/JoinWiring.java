package dev.refinery.sql.join;

import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Packer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;

/** Puts an {@link EquiJoin} in the place of Flink's join, in a job's graph. */
public final class JoinWiring {
  private JoinWiring() {}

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
