package dev.refinery.runtime.integrity;

import static dev.refinery.runtime.testing.RandomPairs.COLUMNS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.RandomPairs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class OrphanCounterTest {
  @Test
  void theCountsEqualTheRowsWithoutAParentAcrossRestores() throws Exception {
    Random random = new Random(1);
    Map<String, RandomPairs> tables = new TreeMap<>();
    tables.put("orders", new RandomPairs(random, RandomPairs.Unique.NOTHING));
    tables.put("refunds", new RandomPairs(random, RandomPairs.Unique.NOTHING));
    RandomPairs customers = new RandomPairs(random, RandomPairs.Unique.KEY);
    try (HarnessJob job =
        new HarnessJob(
            dataflow ->
                OrphanCounter.attach(
                    mentions(dataflow, "customers", null)
                        .union(mentions(dataflow, "orders", "orders"))
                        .union(mentions(dataflow, "refunds", "refunds"))))) {
      for (int round = 0; round < 40; round++) {
        customers.change(job, "customers");
        List<List<Object>> orphans = new ArrayList<>();
        for (Map.Entry<String, RandomPairs> child : tables.entrySet()) {
          child.getValue().change(job, child.getKey());
          Multiset<String> missing = keys(child.getValue());
          missing.removeAll(keys(customers));
          missing.forEachEntry(
              (key, rows) -> orphans.add(List.of(child.getKey(), "customers", key, (long) rows)));
        }
        job.checkpointAmidFaults(random);

        assertThat(job.rows()).containsExactlyInAnyOrderElementsOf(orphans);
      }
    }
  }

  private static Multiset<String> keys(RandomPairs table) {
    return HashMultiset.create(Lists.transform(table.rows(), row -> key(row.get(0))));
  }

  private static String key(@Nullable Object value) {
    return "key " + value;
  }

  private static Flow mentions(Dataflow dataflow, String table, @Nullable String child) {
    return HarnessJob.input(dataflow, table, COLUMNS)
        .apply(
            (row, out) ->
                out.emit(
                    GenericRowData.ofKind(
                        row.getRowKind(),
                        StringData.fromString(child),
                        StringData.fromString("customers"),
                        StringData.fromString(key(row.isNullAt(0) ? null : row.getLong(0))))),
            Mentions.COLUMNS);
  }
}
