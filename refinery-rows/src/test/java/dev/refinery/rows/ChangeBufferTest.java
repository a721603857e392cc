package dev.refinery.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class ChangeBufferTest {
  private static final RowType COLUMNS = RowType.of(VarCharType.STRING_TYPE, new IntType());
  private static final RowFormat FORMAT = new RowFormat(COLUMNS);
  private static final RowKey KEY = RowKey.at(COLUMNS, List.of(0));

  @Test
  void eachKeyComesOutOnceWithItsChangesInOrderAndKeysInTheOrderOfTheirStoredBytes()
      throws Exception {
    Random random = new Random(1);
    ChangeBuffer buffer = new ChangeBuffer();
    for (int size : List.of(20_000, 3, 0, 500)) {
      Map<Packed, List<Change>> expected = new HashMap<>();
      for (int i = 0; i < size; i++) {
        // Lengths on both sides of what one byte can say, and a start that settles no comparison.
        String key = "x".repeat(random.nextInt(10) * random.nextInt(40)) + random.nextInt(30);
        Change change = change(RowKind.values()[random.nextInt(4)], key, i);
        if (random.nextBoolean()) {
          buffer.add(change);
        } else {
          DataOutputSerializer batch = new DataOutputSerializer(16);
          change.write(batch);
          buffer.add(new ChangeBatch(batch.getCopyOfBuffer()));
        }
        expected.computeIfAbsent(change.key(), unused -> new ArrayList<>()).add(change);
      }
      List<byte[]> keys = new ArrayList<>();
      buffer.drain(
          (key, changes) -> {
            assertThat(changes).isEqualTo(expected.remove(key));
            DataOutputSerializer stored = new DataOutputSerializer(16);
            Packed.TYPE.write(key, stored);
            keys.add(stored.getCopyOfBuffer());
          });
      assertThat(expected).isEmpty();
      assertThat(keys).isSortedAccordingTo(Arrays::compareUnsigned);
    }
  }

  @Test
  void nettingDropsWhatCameAndWentAndPutsWhatGoesFirst() {
    List<Change> changes =
        List.of(
            change(RowKind.INSERT, "k", 1),
            change(RowKind.INSERT, "k", 2),
            change(RowKind.UPDATE_BEFORE, "k", 1),
            change(RowKind.UPDATE_AFTER, "k", 2),
            change(RowKind.DELETE, "k", 3));

    assertThat(NetChange.of(changes, FORMAT))
        .map(net -> FORMAT.unpack(net.row()).getInt(1) + " by " + net.count())
        .containsExactly("3 by -1", "2 by 2");
  }

  private static Change change(RowKind kind, String key, int value) {
    RowData row = GenericRowData.of(StringData.fromString(key), value);
    return new Change(KEY.getKey(row), FORMAT.pack(row), kind);
  }
}
