package dev.refinery.sql.join;

import dev.refinery.rows.Change;
import dev.refinery.rows.Packed;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;

/** Puts an {@link EquiJoin} in the place of Flink's join, in a job's graph. */
public final class JoinWiring {
  private JoinWiring() {}

  /**
   * Each input of the node must be a placeholder that feeds nothing else; it becomes the packer.
   */
  public static void replace(StreamGraph graph, StreamNode join, JoinShape shape) {
    KeySelector<Change, Packed> key = Change::key;
    join.setOperatorFactory(SimpleOperatorFactory.of(new EquiJoin(shape)));
    join.setSerializersIn(Change.TYPE.serializer(), Change.TYPE.serializer());
    join.setStatePartitioners(key, key);
    join.setStateKeySerializer(Packed.TYPE.serializer());
    for (StreamEdge edge : join.getInEdges()) {
      JoinShape.Side side = edge.getTypeNumber() == 1 ? shape.left() : shape.right();
      StreamNode packer = graph.getSourceVertex(edge);
      packer.setOperatorFactory(
          SimpleOperatorFactory.of(new StreamMap<>(Change.packer(side.columns(), side.key()))));
      packer.setSerializerOut(Change.TYPE.serializer());
      // Flink sets the number of key groups when the job starts.
      edge.setPartitioner(new KeyGroupStreamPartitioner<>(key, 1));
    }
  }
}
