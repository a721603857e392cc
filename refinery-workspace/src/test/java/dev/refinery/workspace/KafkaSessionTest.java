package dev.refinery.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.ingest.Topics;
import dev.refinery.local.ProjectBroker;
import dev.refinery.model.yaml.ProjectReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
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
}
