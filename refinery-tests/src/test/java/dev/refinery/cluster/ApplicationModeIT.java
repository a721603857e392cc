package dev.refinery.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.refinery.consumers.jdbc.JdbcRows;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.servers.ProductionServers;
import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** What {@code deploy --kubernetes} renders, run in Flink's application mode. */
@Tag("servers")
class ApplicationModeIT {
  private static final String PROJECT =
      """
      name: till
      commit_every: 2s
      sources:
        items: {key: [id]}
      tables:
        doubled: {key: [id], sql: "SELECT id, 2 * n AS twice FROM items"}
      consumers:
        mart:
          to: [{type: jdbc}]
          tables:
            amounts: {key: [id], sql: "SELECT id, twice + 1 AS amount FROM doubled"}
      """;

  @TempDir Path folder;
  @TempDir Path mount;

  private ProductionServers servers;
  private TestRefinery till;
  private List<RenderedJob> jobs;

  @Test
  void eachJobResumesWidensAndRebuildsWithNobodyAtHand() throws Exception {
    try (ProductionServers started = new ProductionServers()) {
      servers = started;
      till = new TestRefinery(folder, servers.environment());
      till.write("refinery.yaml", PROJECT + examplesProfile());
      String rendered = till.call("deploy", "--kubernetes", "--profile", "prod").succeeded().out();
      List<JsonNode> resources = parse(rendered);
      assertThat(resources).hasSize(4);
      try (Admin admin = Admin.create(new HashMap<>(servers.kafka().properties()))) {
        admin.createTopics(List.of(new NewTopic("till.raw.items", 2, (short) 1))).all().get();
      }
      send(1, 10);
      send(2, 20);
      try (RenderedJob phaseOne = start(resources.get(1), resources.get(0));
          RenderedJob consumer = start(resources.get(2), resources.get(0))) {
        jobs = List.of(phaseOne, consumer);
        awaitMart("1 21", "2 41");

        String epoch = epoch();
        phaseOne.moveJobManager();
        send(2, 30);
        awaitMart("1 21", "2 61");
        assertThat(epoch()).as(phaseOne.watch()::supervisorLines).isEqualTo(epoch);

        refuseARowWithoutQuotingIt();

        send(3, 0.25);
        awaitMart("1 21", "2 61", "3 1.5");

        epoch = epoch();
        TestRefinery.Running rebuild = till.start(List.of("rebuild", "--profile", "prod"));
        await("the rebuild", rebuild::hasEnded);
        rebuild.result().succeeded();
        assertThat(epoch()).isNotEqualTo(epoch);
        assertThat(till.call("verify", "--profile", "prod").succeeded().out())
            .contains("till_mart.amounts: 3 rows", "mart: its destinations equal its tables");
        for (RenderedJob job : jobs) {
          ClusterWatch.assertNoneOf(servers.secrets(), rendered + job.watch().allThatItShows());
        }
      }
    }
  }

  /** PostgreSQL's error has the whole row. */
  private void refuseARowWithoutQuotingIt() throws Exception {
    try (Connection database = connectToMart();
        Statement statement = database.createStatement();
        Lake lake = new LakeAddress(servers.catalog().properties()).open()) {
      statement.execute("ALTER TABLE star.amounts ADD CHECK (amount < 1000)");
      send(2, 31337);
      TableName log = TableName.commits("till", "mart");
      await("the problem", () -> !ControlChannel.of(lake, log).problems().isEmpty());
      assertThat(ControlChannel.of(lake, log).problems())
          .singleElement()
          .asString()
          .contains("to mart (jdbc): table amounts", "SQLSTATE 23514", "Flink's logs")
          .doesNotContain("62675");
      send(2, 30);
    }
  }

  private static String examplesProfile() throws IOException {
    String example =
        Files.readString(
            Path.of(System.getProperty("refinery.home"), "examples/retail/refinery.yaml"));
    return example
        .substring(example.indexOf("\nprofiles:"))
        .replaceAll(" +partner: .*", "")
        .replace("type: jdbc,", "type: jdbc, schema: star,");
  }

  private static List<JsonNode> parse(String yaml) {
    List<JsonNode> documents = new ArrayList<>();
    new Load(LoadSettings.builder().build())
        .loadAllFromString(yaml)
        .forEach(document -> documents.add(new ObjectMapper().valueToTree(document)));
    return documents;
  }

  private RenderedJob start(JsonNode deployment, JsonNode configMap) throws IOException {
    return new RenderedJob(
        deployment,
        configMap,
        servers.environment(),
        mount.resolve(deployment.at("/metadata/name").asText()));
  }

  private void send(int id, Number n) throws Exception {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            new HashMap<String, Object>(servers.kafka().properties()),
            new StringSerializer(),
            new StringSerializer())) {
      producer
          .send(
              new ProducerRecord<>(
                  "till.raw.items", "" + id, "{\"id\": %d, \"n\": %s}".formatted(id, n)))
          .get();
    }
  }

  private void awaitMart(String... rows) throws Exception {
    await(
        List.of(rows).toString(),
        () ->
            !mart("SELECT 1 FROM pg_tables WHERE tablename = 'amounts'").isEmpty()
                && mart("SELECT id || ' ' || amount FROM star.amounts ORDER BY id")
                    .equals(List.of(rows)));
  }

  private void await(String what, Callable<Boolean> condition) throws Exception {
    ClusterWatch.await(
        what,
        () -> {
          for (RenderedJob job : jobs) {
            job.reconcile();
          }
          return condition.call();
        },
        jobs.stream().map(RenderedJob::watch).toList());
  }

  private List<String> mart(String sql) throws SQLException {
    try (Connection database = connectToMart()) {
      return JdbcRows.of(database, sql);
    }
  }

  private Connection connectToMart() throws SQLException {
    Map<String, String> variables = servers.environment();
    return DriverManager.getConnection(
        variables.get("MART_URL"), variables.get("MART_USER"), variables.get("MART_PASSWORD"));
  }

  private String epoch() {
    try (Lake lake = new LakeAddress(servers.catalog().properties()).open()) {
      return CommitLog.last(lake, TableName.commits("till")).orElseThrow().epoch();
    }
  }
}
