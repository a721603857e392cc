package dev.refinery.rows;

import com.google.common.primitives.Ints;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** Says which subtasks get a row, by the keys under which they keep it. */
public sealed interface Routing extends Serializable {
  /** The one that has the row's key. */
  record ByKey(RowKey key) implements Routing {}

  /** Always the same one. */
  record Single() implements Routing {}

  /** Any one, but the same for equal rows. */
  record Spread() implements Routing {}

  /** All of them. */
  record Broadcast() implements Routing {}

  /** A key of each key group, in their order. A job has as many of those as subtasks. */
  static List<Packed> keyOfEachGroup(int groups) {
    Map<Integer, Packed> keys = new TreeMap<>();
    for (int i = 0; keys.size() < groups; i++) {
      Packed candidate = new Packed(Ints.toByteArray(i));
      keys.putIfAbsent(KeyGroupRangeAssignment.assignToKeyGroup(candidate, groups), candidate);
    }
    return List.copyOf(keys.values());
  }
}
