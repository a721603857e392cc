package dev.refinery.faults;

import static dev.refinery.faults.Scenario.awaitOutput;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery.Running;
import java.util.List;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class LostOffsetsTest {
  private static final String DELETED =
      "partition 0: Kafka deleted offsets 2 to 3 before they were read";
  private static final String REPLACED =
      "partition 0: the topic was replaced or cut short after offsets 0 to 1";

  @RegisterExtension final Scenario shop = new Scenario();

  @BeforeEach
  void define() throws Exception {
    shop.define("sources: {items: {key: [id]}}");
  }

  @Test
  void offsetsDeletedUnreadStopTheRunUntilTheGapIsAccepted() throws Exception {
    shop.send("1 a 10", "2 a 20");
    shop.run();
    shop.send("3 a 30", "4 a 40", "1 a 11");
    shop.broker().deleteBefore(shop.topic(), 4);

    assertThat(shop.failure("run")).contains(shop.topic(), DELETED, "--accept-gaps");
    shop.assertRows("items", "1 a 10", "2 a 20");
    assertThat(gaps()).isEmpty();

    shop.call("run", "--accept-gaps").succeeded();
    shop.assertRows("items", "1 a 11", "2 a 20");
    shop.send("2 a 21");
    shop.run();
    shop.assertRows("items", "1 a 11", "2 a 21");
    assertThat(gaps()).containsExactly("items 0 2 4");
    assertThat(shop.rows("raw.items", "_kafka_offset")).containsExactly("0", "1", "4", "5");
  }

  @Test
  void offsetsDeletedUnreadStopARunningJob() throws Exception {
    shop.send("1 a 10", "2 a 20");
    Running run = shop.follow();

    // An open transaction keeps the job from reading what follows it.
    try (KafkaProducer<String, String> open = shop.broker().begin(shop.records(0, "3 a 30"))) {
      shop.send("4 a 40");
      shop.broker().deleteBefore(shop.topic(), 4);
      assertStops(run, DELETED);
      open.abortTransaction();
    }

    shop.assertRows("items", "1 a 10", "2 a 20");
  }

  @Test
  void topicCreatedAgainStopsTheRunUntilTheGapIsAccepted() throws Exception {
    shop.send("1 a 10", "2 a 20");
    shop.run();
    createAgain();

    assertThat(shop.failure("run")).contains(shop.topic(), REPLACED, "--accept-gaps");

    assertGoesOnInTheNewTopic();
  }

  @Test
  void topicCreatedAgainStopsARunningJobUntilTheGapIsAccepted() throws Exception {
    shop.send("1 a 10", "2 a 20");
    Running run = shop.follow();
    createAgain();

    assertStops(run, REPLACED);

    assertGoesOnInTheNewTopic();
  }

  @Test
  void deletingRecordsThatWereReadAndTheirTransactionMarkerIsNoGap() throws Exception {
    try (KafkaProducer<String, String> producer =
        shop.broker().begin(shop.records(0, "1 a 10", "2 a 20"))) {
      producer.commitTransaction();
    }
    shop.broker().awaitSettled(shop.topic(), 0, 3);
    shop.run();
    shop.broker().deleteBefore(shop.topic(), 3);

    shop.run();
    shop.loseCheckpoints();
    shop.send("1 a 11");
    shop.run();

    shop.assertRows("items", "1 a 11", "2 a 20");
    assertThat(gaps()).isEmpty();
  }

  /** With more records than the old topic had, so that the old position is a valid one. */
  private void createAgain() throws Exception {
    shop.broker().createAgain(shop.topic());
    shop.send("1 a 11", "3 a 30", "4 a 40");
  }

  private void assertGoesOnInTheNewTopic() {
    shop.assertRows("items", "1 a 10", "2 a 20");
    shop.call("run", "--accept-gaps").succeeded();
    shop.assertRows("items", "1 a 11", "2 a 20", "3 a 30", "4 a 40");
    shop.assertArchived(5);
    assertThat(gaps()).containsExactly("items 0 2 2");
  }

  private void assertStops(Running run, String cause) {
    awaitOutput(run, "error: ");
    assertThat(run.result().status()).isOne();
    assertThat(run.output()).contains(shop.topic(), cause, "--accept-gaps");
  }

  private List<String> gaps() {
    return shop.rows("audit.gaps", "source", "kafka_partition", "from_offset", "resumed_offset");
  }
}
