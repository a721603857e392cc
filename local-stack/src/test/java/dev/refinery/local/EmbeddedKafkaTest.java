package dev.refinery.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class EmbeddedKafkaTest {
  @TempDir Path folder;

  @Test
  void keepsRecordsThroughSignalsACrashAndATakenPort() throws Exception {
    Path data = folder.resolve("a, b");
    String large = "x".repeat(15 << 20);
    String address;
    try (EmbeddedKafka kafka = start(data)) {
      address = kafka.bootstrapServers();
      new ProcessBuilder("/bin/sh", "-c", "kill -INT " + kafka.process().pid()).start().waitFor();
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
        admin.createTopics(List.of(new NewTopic("t", 1, (short) 1))).all().get();
      }
      commit(address, "first");
      kafka.process().destroyForcibly();
    }
    EmbeddedKafka second = start(data);
    try (second) {
      assertThat(second.bootstrapServers()).isEqualTo(address).startsWith("127.0.0.1:");
      commit(address, large);
    }
    assertThat(second.process().isAlive()).isFalse();

    int port = Integer.parseInt(address.split(":")[1]);
    try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
        EmbeddedKafka kafka = start(data)) {
      assertThat(kafka.bootstrapServers()).isNotEqualTo(address);
      assertThat(read(kafka.bootstrapServers(), 2))
          .extracting(String::length)
          .containsExactly("first".length(), large.length());
    }
  }

  @Test
  void followsTheBrokerOfAKilledRun() throws Exception {
    Process other = OtherRun.start(folder);
    String address = other.inputReader().readLine();
    assertThatThrownBy(() -> ProjectLock.acquire(folder))
        .hasMessageContaining("pid " + other.pid());
    other.destroyForcibly().waitFor();

    try (ProjectLock lock = ProjectLock.acquire(folder);
        EmbeddedKafka kafka = start(folder)) {
      assertThat(kafka.bootstrapServers()).isEqualTo(address);
    }
  }

  @Test
  void namesTheLogWhenTheBrokerDies() throws IOException {
    Files.writeString(folder.resolve("log"), "a file where the broker needs a folder");

    try (EmbeddedKafka kafka = start(folder)) {
      assertThatThrownBy(kafka::bootstrapServers)
          .isInstanceOf(RefineryException.class)
          .hasMessageContaining("kafka.log");
    }
    assertThat(folder.resolve("logs/kafka.log")).content().contains("The broker failed");
  }

  private EmbeddedKafka start(Path data) {
    return EmbeddedKafka.start(data, folder.resolve("logs/kafka.log"));
  }

  private static void commit(String address, String value) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", address, "transactional.id", "t", "max.request.size", 16 << 20);
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("t", value));
      producer.commitTransaction();
    }
  }

  private static List<String> read(String address, int count) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", address,
            "group.id", "g",
            "auto.offset.reset", "earliest",
            "isolation.level", "read_committed");
    List<String> values = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of("t"));
      while (values.size() < count) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
      }
    }
    return values;
  }
}
