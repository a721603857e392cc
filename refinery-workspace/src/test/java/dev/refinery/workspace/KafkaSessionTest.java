package dev.refinery.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.ingest.Topics;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicLag;
import dev.refinery.lake.Offsets;
import dev.refinery.local.ProjectBroker;
import dev.refinery.model.yaml.ProjectReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaSessionTest {
  @TempDir Path folder;

  @Test
  void aReaderStartsAgainWithItsOwnBrokerWhenTheRunThatItJoinedEnds() throws Exception {
    Files.writeString(folder.resolve("refinery.yaml"), "name: shop\nsources: {items: {}}");
    Workspace workspace = new Workspace(ProjectReader.read(folder, Map.of(), null), null);
    Path data = folder.resolve(".refinery/kafka");
    AtomicInteger calls = new AtomicInteger();
    CountDownLatch reading = new CountDownLatch(1);
    CompletableFuture<Set<String>> topics;
    try (ProjectBroker run = ProjectBroker.own(data, workspace.logFile("kafka"))) {
      Topics.ensure(Map.of("bootstrap.servers", run.bootstrapServers()), workspace.project());
      topics =
          CompletableFuture.supplyAsync(
              () ->
                  KafkaSession.read(
                      workspace,
                      kafka -> {
                        try (Admin admin = Admin.create(new HashMap<>(kafka.properties()))) {
                          if (calls.incrementAndGet() == 1) {
                            reading.countDown();
                            new CountDownLatch(1).await();
                          }
                          return admin.listTopics().names().get();
                        } catch (InterruptedException | ExecutionException e) {
                          throw new IllegalStateException(e);
                        }
                      }));
      assertThat(reading.await(1, TimeUnit.MINUTES)).isTrue();
    }
    assertThat(topics.get(2, TimeUnit.MINUTES)).containsExactly("shop.raw.items");
    assertThat(calls).hasValue(2);
  }

  @Test
  void aRecordThatComesAfterARunsNoteIsCountedByABrokerThatRemovesNothing() throws Exception {
    Files.writeString(folder.resolve("refinery.yaml"), "name: shop\nsources: {items: {}}");
    Workspace workspace = new Workspace(ProjectReader.read(folder, Map.of(), null), null);
    try (ProjectBroker run =
        ProjectBroker.own(workspace.kafkaFolder(), workspace.logFile("kafka"))) {
      KafkaAccess kafka = workspace.kafka(run, null);
      Topics.ensure(kafka.properties(), workspace.project());
      try (KafkaProducer<String, String> producer =
          new KafkaProducer<>(
              new HashMap<>(kafka.properties()), new StringSerializer(), new StringSerializer())) {
        assertThat(TopicBacklog.known(workspace, Offsets.NONE)).isEmpty();
        TopicBacklog.noteIfCaughtUp(workspace, kafka, Offsets.NONE);
        assertThat(TopicBacklog.known(workspace, Offsets.NONE).orElseThrow().lags())
            .containsEntry("items", TopicLag.NONE);

        producer.send(new ProducerRecord<>("shop.raw.items", "{}")).get();
      }
      assertThat(TopicBacklog.known(workspace, Offsets.NONE)).isEmpty();
      TopicBacklog.noteIfCaughtUp(workspace, kafka, Offsets.NONE);
    }
    assertThat(TopicBacklog.known(workspace, Offsets.NONE)).isEmpty();

    try (KafkaSession session = new KafkaSession(workspace);
        Admin admin = session.read(kafka -> Admin.create(new HashMap<>(kafka.properties())))) {
      TopicBacklog backlog =
          session.read(
              kafka -> TopicBacklog.ask(workspace, kafka, Offsets.NONE, Duration.ofMinutes(1)));
      assertThat(backlog.lags().values()).map(TopicLag::records).containsExactly(1L);

      ConfigResource broker = new ConfigResource(ConfigResource.Type.BROKER, "1");
      assertThat(admin.describeConfigs(Set.of(broker)).all().get().values())
          .flatMap(Config::entries)
          .map(entry -> entry.name() + "=" + entry.value())
          .contains("log.cleaner.enable=false", "log.initial.task.delay.ms=31536000000");
    }
  }
}
