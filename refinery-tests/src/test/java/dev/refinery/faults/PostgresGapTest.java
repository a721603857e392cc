package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.ingest.Topics;
import dev.refinery.ingest.postgres.TableCapture;
import dev.refinery.local.EmbeddedKafka;
import dev.refinery.model.Project;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.servers.PostgresServer;
import dev.refinery.testing.TestRefinery;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Captured records leave Kafka before a run has read them. */
@Tag("servers")
class PostgresGapTest {
  private static final String PROFILE = "--profile=shared";

  @Test
  void aSnapshotMakesUpForThem(@TempDir Path folder, @TempDir Path data) throws Exception {
    try (PostgresServer server = new PostgresServer();
        Connection connection = server.connect("postgres");
        Statement database = connection.createStatement();
        EmbeddedKafka broker = EmbeddedKafka.start(data, data.resolve("kafka.log"));
        TestRefinery refinery = new TestRefinery(folder.resolve("project"))) {
      refinery.write(
          "refinery.yaml",
          """
          name: shop
          sources: {items: {postgres: {url: "%s", table: items}}}
          profiles: {shared: {kafka: {bootstrap.servers: "%s"}}}
          """
              .formatted(server.url("postgres"), broker.bootstrapServers()));
      Project project = ProjectReader.read(refinery.folder(), Map.of(), null);

      database.execute(
          "CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (1), (2)");
      captureAndExpire(project, broker);
      refinery.call("run", PROFILE).succeeded();
      assertIds(refinery, "1", "2");

      database.execute("UPDATE items SET id = 3 WHERE id = 1");
      captureAndExpire(project, broker);
      assertThat(refinery.call("run", PROFILE, "--accept-gaps").succeeded().err())
          .containsOnlyOnce("Taking a snapshot")
          .containsOnlyOnce("Going on past a gap");
      assertIds(refinery, "2", "3");
      assertThat(refinery.call("run", PROFILE).succeeded().err())
          .doesNotContain("Taking a snapshot");
    }
  }

  private static void assertIds(TestRefinery refinery, String... ids) {
    String csv =
        refinery.call("query", PROFILE, "--format=csv", "SELECT id FROM items").succeeded().out();
    assertThat(csv.lines().skip(1)).containsExactlyInAnyOrder(ids);
  }

  private static void captureAndExpire(Project project, EmbeddedKafka broker) throws Exception {
    Map<String, String> kafka = Map.of("bootstrap.servers", broker.bootstrapServers());
    Topics.ensure(kafka, project);
    try (TableCapture capture =
        TableCapture.open(
            project, project.sources().get(0), kafka, news -> {}, advice -> {}, key -> {})) {
      while (!capture.isCaughtUp()) {
        capture.poll();
      }
    }
    try (Admin admin = Admin.create(new HashMap<String, Object>(kafka))) {
      TopicPartition partition = new TopicPartition("shop.raw.items", 0);
      admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(-1))).all().get();
    }
  }
}
