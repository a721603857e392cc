package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multisets;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A run is never stuck where later records, or a plain change to the project, would get it through.
 */
@Tag("faults")
class DeadEndsTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void duplicateKeyThatALaterRecordCorrectsDoesNotStopTheRun() throws Exception {
    shop.flink("execution.checkpointing.interval", "10 ms").kafka("max.poll.records", "1");
    shop.define(
        "sources: {items: {key: [id]}}\n"
            + "tables: {kinds: {key: [kind], sql: \"SELECT kind, id FROM items\"}}");
    shop.send("1 a 1", "2 a 1");
    shop.send(IntStream.range(0, 5000).mapToObj(n -> "3 c " + n).toArray(String[]::new));
    shop.send("2 b 1");

    shop.run();

    shop.assertRows("kinds", "a 1", "b 2", "c 3");
  }

  @Test
  void tableWithoutAKeyCompactsManyEqualRows() throws Exception {
    shop.define("sources: {items: {key: [id]}}\ntables: {kinds: {sql: SELECT kind FROM items}}");
    shop.send(IntStream.range(0, 30_000).mapToObj(id -> id + " a 1").toArray(String[]::new));
    shop.run();

    for (int round = 0; round < 2; round++) {
      shop.send(
          IntStream.range(round * 12_000, (round + 1) * 12_000)
              .mapToObj(id -> id + " b 1")
              .toArray(String[]::new));
      shop.run();
    }

    assertThat(HashMultiset.create(shop.rows("kinds")).entrySet())
        .containsExactlyInAnyOrder(
            Multisets.immutableEntry("a", 6_000), Multisets.immutableEntry("b", 24_000));
    assertThat(shop.table("kinds").snapshots()).extracting(Snapshot::operation).contains("replace");
  }

  @Test
  void columnMayTakeTheNameThatIcebergGivesAFormerPartitionField() throws Exception {
    String project = "sources: {items: {key: [id]}}\ntables: {copy: {key: [id], %s FROM items\"}}";
    shop.define(project.formatted("partition_by: [\"bucket(4, id)\"], sql: \"SELECT id"))
        .send("1 a 10");
    shop.run();

    shop.write(project.formatted("partition_by: [id_bucket], sql: \"SELECT id, n AS id_bucket"));
    shop.run();

    shop.assertRows("copy", "1 10");
  }

  @Test
  void sourceMayMoveToATopicWithFewerPartitions() throws Exception {
    shop.broker().ensureTopic(shop.topic(), 2);
    shop.write(Scenario.ITEMS_AND_TOTALS);
    shop.broker().send(shop.records(1, "1 a 10"));
    shop.run();
    String smaller = shop.name() + ".smaller";
    shop.broker().ensureTopic(smaller, 1);
    shop.broker()
        .send(List.of(new ProducerRecord<>(smaller, "{\"id\": 2, \"kind\": \"a\", \"n\": 5}")));
    shop.write("sources: {items: {key: [id], topic: " + smaller + "}}\n" + Scenario.TOTALS);

    assertThat(shop.failure("run")).contains("partition 0", "partition 1");
    shop.call("run", "--accept-gaps").succeeded();
    shop.run();

    shop.assertRows("totals", "a 15");
  }
}
