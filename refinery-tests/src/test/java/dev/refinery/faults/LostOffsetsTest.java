package dev.refinery.faults;

import static dev.refinery.faults.Scenario.awaitOutput;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery.Result;
import dev.refinery.testing.TestRefinery.Running;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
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
  void offsetsDeletedUnreadPauseTheirSourceUntilTheGapIsAccepted() throws Exception {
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
  void offsetsDeletedUnreadPauseAFollowedSource() throws Exception {
    shop.send("1 a 10", "2 a 20");
    Running run = shop.follow();

    // An open transaction keeps the job from reading what follows it.
    try (KafkaProducer<String, String> open = shop.broker().begin(shop.records(0, "3 a 30"))) {
      shop.send("4 a 40");
      shop.broker().deleteBefore(shop.topic(), 4);
      assertPauses(run, DELETED);
      open.abortTransaction();
    }

    shop.assertRows("items", "1 a 10", "2 a 20");
  }

  @Test
  void topicCreatedAgainPausesItsSourceUntilTheGapIsAccepted() throws Exception {
    shop.send("1 a 10", "2 a 20");
    shop.run();
    createAgain();

    assertThat(shop.failure("run")).contains(shop.topic(), REPLACED, "--accept-gaps");

    assertGoesOnInTheNewTopic();
  }

  @Test
  void topicCreatedAgainPausesAFollowedSourceUntilTheGapIsAccepted() throws Exception {
    shop.send("1 a 10", "2 a 20");
    Running run = shop.follow();
    createAgain();

    assertPauses(run, REPLACED);

    assertGoesOnInTheNewTopic();
  }

  @Test
  void deletedTopicPausesAFollowedSource() throws Exception {
    shop.send("1 a 10", "2 a 20");
    Running run = shop.follow();
    shop.broker().delete(shop.topic());

    assertPauses(run, REPLACED);

    assertThat(run.output()).containsOnlyOnce("the topic " + shop.topic() + " is gone");
  }

  @Test
  void compactionIsAGapOnlyWhereItTookATombstoneUnread() throws Exception {
    shop.broker().cleanEvery(Duration.ofMillis(100));
    shop.broker()
        .configure(
            shop.topic(),
            Map.of(
                "cleanup.policy",
                "compact",
                "delete.retention.ms",
                "100",
                "segment.ms",
                "1",
                "min.cleanable.dirty.ratio",
                "0"));
    shop.send("5 a 50");
    shop.sendTombstone(5);
    shop.send("1 a 10", "2 a 20", "3 a 30", "4 a 40");
    compactAway(5);
    shop.run();

    shop.sendTombstone(2);
    shop.send("1 a 11", "1 a 12");
    try (KafkaProducer<String, String> producer = shop.broker().begin(shop.records(0, "3 a 99"))) {
      producer.abortTransaction();
    }
    compactAway(2);
    String lost = "the table still has deleted rows (1, from partition 0, offset 3)";
    assertThat(shop.failure("run")).contains(shop.topic(), lost, "--accept-gaps");
    for (String command : List.of("status --check", "verify")) {
      Result result = shop.call(command.split(" "));
      assertThat(result.status()).as(command).isOne();
      assertThat(result.out() + result.err()).contains(lost);
    }

    shop.call("run", "--accept-gaps").succeeded();
    assertThat(shop.rows("audit.gaps", "source", "undeleted_offsets")).containsExactly("items [3]");

    try (KafkaProducer<String, String> producer =
        shop.broker().begin(shop.records(0, "4 a 41", "4 a 42"))) {
      producer.commitTransaction();
    }
    shop.send("6 a 60");
    shop.sendTombstone(6);
    compactAway(6);
    shop.run();
    shop.assertRows("items", "1 a 12", "2 a 20", "3 a 30", "4 a 42", "0 z 0");
    shop.call("verify").succeeded();

    // Once retention has taken the record of a row, only the holes are left to go by.
    shop.broker().configure(shop.topic(), Map.of("cleanup.policy", "compact,delete"));
    shop.broker().deleteBefore(shop.topic(), 5);
    shop.call("status", "--check").succeeded();
    shop.sendTombstone(3);
    shop.sendTombstone(4);
    compactAway(4);
    assertThat(shop.failure("run")).contains("deleted rows (1,");
    shop.send("4 a 43");
    assertThat(shop.failure("run")).contains("no way to tell for 1 of the table's rows");
  }

  /** The cleaner leaves the last segment alone, and needs a new one for each of its two rounds. */
  private void compactAway(int id) throws Exception {
    ProducerRecord<String, String> filler = shop.records(0, "0 z 0").get(0);
    Set<String> keys;
    Instant deadline = Instant.now().plusSeconds(60);
    do {
      assertThat(Instant.now()).as("The time that the cleaner takes").isBefore(deadline);
      // Undated, since a segment rolls by its records' times.
      shop.broker().send(List.of(new ProducerRecord<>(shop.topic(), filler.key(), filler.value())));
      Thread.sleep(200);
      keys = shop.broker().keys(shop.topic());
    } while (keys.contains("{\"id\": " + id + "}") || !keys.contains("{\"id\": 1}"));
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

  private void assertPauses(Running run, String cause) {
    awaitOutput(run, "items is paused");
    assertThat(run.stop().status()).isOne();
    assertThat(run.output()).contains(shop.topic(), cause, "--accept-gaps");
  }

  private List<String> gaps() {
    return shop.rows("audit.gaps", "source", "kafka_partition", "from_offset", "resumed_offset");
  }
}
