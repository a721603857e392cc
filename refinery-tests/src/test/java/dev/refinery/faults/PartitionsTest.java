package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery.Running;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class PartitionsTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @BeforeEach
  void define() throws Exception {
    shop.flink("parallelism.default", "2").define("sources: {items: {key: [id]}}");
  }

  @Test
  void runFinishesWhenPartitionsAreEmptyIdleOrEndInAMarkerOrAnAbortedTransaction()
      throws Exception {
    shop.broker().growTo(shop.topic(), 3);
    shop.run();
    shop.assertRows("items");

    shop.send("1 a 10");
    try (KafkaProducer<String, String> producer = shop.broker().begin(shop.records(2, "2 a 20"))) {
      producer.commitTransaction();
    }
    shop.broker().awaitSettled(shop.topic(), 2, 2);
    shop.run();
    shop.assertRows("items", "1 a 10", "2 a 20");

    try (KafkaProducer<String, String> producer =
        shop.broker().begin(shop.records(2, "2 a 99", "3 a 99"))) {
      producer.abortTransaction();
    }
    shop.broker().awaitSettled(shop.topic(), 2, 5);
    shop.run();

    shop.assertRows("items", "1 a 10", "2 a 20");
    assertThat(positions()).containsExactly("0 0", "2 0");
  }

  @Test
  void partitionAddedBetweenRunsOrUnderARunningJobIsReadFromItsStart() throws Exception {
    shop.send("1 a 10");
    shop.run();

    shop.broker().growTo(shop.topic(), 2);
    shop.broker().send(shop.records(1, "2 a 20", "3 a 30"));
    Running run = shop.follow();
    shop.assertRows("items", "1 a 10", "2 a 20", "3 a 30");

    shop.broker().growTo(shop.topic(), 3);
    shop.broker().send(shop.records(2, "4 a 40", "5 a 50"));
    shop.awaitRows(run, "items", "1 a 10", "2 a 20", "3 a 30", "4 a 40", "5 a 50");

    run.stop().succeeded();
    assertThat(positions()).containsExactly("0 0", "1 0", "1 1", "2 0", "2 1");
  }

  @Test
  void aRecordDatedInTheFutureDoesNotLetItsPartitionWinForGood() throws Exception {
    shop.broker().growTo(shop.topic(), 2);
    shop.broker()
        .configure(shop.topic(), Map.of("message.timestamp.after.max.ms", "" + Long.MAX_VALUE));
    long future = Instant.parse("2099-01-01T00:00:00Z").toEpochMilli();
    shop.broker().send(List.of(new ProducerRecord<>(shop.topic(), 1, future, null, "{\"id\": 9}")));
    shop.broker().send(shop.records(1, "1 a 10"));
    shop.run();

    shop.broker()
        .send(List.of(new ProducerRecord<>(shop.topic(), 0, null, "{\"id\": 1, \"n\": 11}")));
    shop.run();

    assertThat(shop.rows("items", "id", "n")).containsExactly("1 11", "9 null");
  }

  private List<String> positions() {
    return shop.rows("raw.items", "_kafka_partition", "_kafka_offset");
  }
}
