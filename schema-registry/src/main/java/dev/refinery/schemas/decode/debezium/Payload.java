package dev.refinery.schemas.decode.debezium;

import dev.refinery.schemas.decode.json.JsonTree;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka key or value without its converter's wrapping.
 *
 * @param tree a {@link JsonTree}
 * @param declared null if no schema came with it; otherwise its values are spelled as in a {@code
 *     Document}
 */
record Payload(@Nullable Object tree, @Nullable LogicalType declared) {
  Payload field(String name) {
    Object value = tree instanceof JsonTree.Members members ? members.get(name) : null;
    int index = declared instanceof RowType row ? row.getFieldIndex(name) : -1;
    return new Payload(
        value, declared instanceof RowType row && index >= 0 ? row.getTypeAt(index) : null);
  }
}
