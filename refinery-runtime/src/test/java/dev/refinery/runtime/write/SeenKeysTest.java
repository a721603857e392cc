package dev.refinery.runtime.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.rows.RowKey;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class SeenKeysTest {
  private static final RowKey KEY = RowKey.at(RowType.of(new BigIntType()), List.of(0));

  @Test
  void noKeyIsNewTwiceAndNearlyEveryKeyIsNewOnce() {
    SeenKeys seen = new SeenKeys(true);
    assertThat(countNew(seen)).isGreaterThan(290_000);
    assertThat(countNew(seen)).isZero();
  }

  @Test
  void noKeyIsNewToRestoredState() {
    assertThat(countNew(new SeenKeys(false))).isZero();
  }

  private static long countNew(SeenKeys seen) {
    return LongStream.range(0, 300_000)
        .filter(n -> seen.addNew(KEY.getKey(GenericRowData.of(n))))
        .count();
  }
}
