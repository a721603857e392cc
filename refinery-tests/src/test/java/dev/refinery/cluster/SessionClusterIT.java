package dev.refinery.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.servers.FlinkCluster;
import dev.refinery.servers.ProductionServers;
import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** The example in production: a session cluster, SASL, a REST catalog, S3 and PostgreSQL. */
@Tag("servers")
@Tag("long")
class SessionClusterIT {
  private static final Path EXAMPLE =
      Path.of(System.getProperty("refinery.home"), "examples", "retail");
  private static final String PHASE_ONE = "shop (prod): Phase 1";

  @TempDir Path folder;

  private final StringBuilder printed = new StringBuilder();
  private TestRefinery shop;
  private ProductionServers servers;
  private ClusterWatch watch;

  @Test
  void theExampleOutlastsALostTaskManagerAnUpgradeAndLostCheckpoints() throws Exception {
    try (ProductionServers started = new ProductionServers();
        FlinkCluster cluster = new FlinkCluster(settings(started), started.s3().environment())) {
      servers = started;
      watch = new ClusterWatch(cluster);
      cluster.install(Path.of(System.getProperty("refinery.job.jar")));
      cluster.startJobManager();
      Map<String, Process> taskManagers = new HashMap<>();
      copyExample(cluster);
      watch.await("the JobManager", () -> watch.get("/overview").has("taskmanagers"));
      assertThat(shop.call("deploy", "--profile", "prod").err())
          .contains("The jobs need 7 slots, and the cluster at", "has 0");
      for (String id : List.of("one", "two")) {
        cluster.set("taskmanager.resource-id", id);
        taskManagers.put(id, cluster.startTaskManager());
      }
      watch.await(
          "both TaskManagers", () -> watch.get("/overview").path("taskmanagers").asInt() == 2);

      deployAndLand();
      SalesLoad load = new SalesLoad(servers.kafka().properties());
      try (load) {
        killUnderLoad(taskManagers);
        upgrade();
        loseCheckpoints();
      }
      assertThat(call("run")).contains("shop_partner.partner_sales");
      assertThat(
              query(
                  "SELECT COUNT(*) AS n, SUM(quantity) AS q, MIN(doubled - 2 * quantity) AS d FROM"
                      + " sales WHERE order_id >= "
                      + SalesLoad.FIRST_ORDER))
          .isEqualTo("%d,%d,0".formatted(load.orders(), load.items()));
      widenAndRebuild();

      assertThat(call("verify"))
          .contains("mart: its destinations equal its tables")
          .contains("partner: its destinations equal its tables")
          .contains("Every table equals the batch answer.");
      assertThat(call("status", "--check", "--timeout", "3m")).contains("Healthy.");
      assertNoSecrets();
    }
  }

  private static Map<String, String> settings(ProductionServers servers) {
    Map<String, String> settings = new HashMap<>(servers.s3().flinkProperties());
    // Either TaskManager has room for all the jobs, and both get some of each.
    settings.put("taskmanager.numberOfTaskSlots", "7");
    settings.put("taskmanager.load-balance.mode", "SLOTS");

    settings.put("heartbeat.interval", "1 s");
    settings.put("heartbeat.timeout", "3 min");
    settings.put("pekko.ask.timeout", "2 min");
    return settings;
  }

  private void copyExample(FlinkCluster cluster) throws IOException {
    for (String part : List.of("tables", "consumers/mart", "consumers/partner", "data")) {
      FileUtils.copyDirectory(EXAMPLE.resolve(part).toFile(), folder.resolve(part).toFile());
    }
    Map<String, String> variables = new HashMap<>(servers.environment());
    variables.put("FLINK_HOST", "127.0.0.1");
    variables.put("FLINK_PORT", String.valueOf(cluster.restPort()));
    shop = new TestRefinery(folder, variables);
    // The consumers that have only Iceberg tables would repeat what the other two show.
    shop.write(
        "refinery.yaml",
        Files.readString(EXAMPLE.resolve("refinery.yaml"))
                .replaceFirst("(?ms)^  ml:.*?^(?=  mart:)", "")
            + "\ncommit_every: 5s\n");
  }

  private void deployAndLand() throws Exception {
    assertThat(call("deploy")).contains(PHASE_ONE);
    assertThat(call("run")).containsPattern("shop_mart.fact_sales +354");
    Map<String, String> jobs = watch.jobs("RUNNING");
    assertThat(jobs).hasSize(4).containsKeys(PHASE_ONE, "shop (prod): Consumer mart");
    assertThat(call("deploy")).contains("deployed already");
    assertThat(watch.jobs("RUNNING")).isEqualTo(jobs);
  }

  private void killUnderLoad(Map<String, Process> taskManagers) throws Exception {
    awaitNewCommit();
    String epoch = lastCommit().epoch();
    String job = watch.jobs("RUNNING").get(PHASE_ONE);
    String task = watch.get("/jobs/" + job).at("/vertices/0/id").asText();
    FlinkCluster.kill(
        taskManagers.get(
            watch
                .get("/jobs/" + job + "/vertices/" + task)
                .at("/subtasks/0/taskmanager-id")
                .asText()));
    watch.await(
        "phase 1 to start again",
        () -> !watch.jobs("RUNNING").getOrDefault(PHASE_ONE, job).equals(job));
    awaitNewCommit();
    assertThat(lastCommit().epoch()).as(watch::supervisorLines).isEqualTo(epoch);
  }

  private void upgrade() throws Exception {
    String sql = Files.readString(folder.resolve("tables/sales.sql"));
    Map<String, String> jobs = watch.jobs("RUNNING");
    shop.write("tables/sales.sql", sql.replace("l.price,", "l.price FROM,"));
    assertThat(shop.call("deploy", "--profile", "prod").status()).isEqualTo(2);
    assertThat(watch.jobs("RUNNING")).containsEntry(PHASE_ONE, jobs.get(PHASE_ONE));

    Commit before = lastCommit();
    String earlier = watch.supervisorLines();
    shop.write("tables/sales.sql", sql.replace("l.price,", "l.price, 2 * l.quantity AS doubled,"));
    call("deploy");
    awaitNewEpoch(before.epoch());

    assertThat(watch.supervisorLines().lines().filter(line -> !earlier.contains(line)))
        .anyMatch(line -> line.contains("Phase 1 builds only sales"))
        .noneMatch(line -> line.contains("Phase 1 builds its tables"));
    for (String untouched : List.of("shop.products", "shop.customers")) {
      assertThat(lastCommit().snapshots())
          .containsEntry(untouched, before.snapshots().get(untouched));
    }
  }

  private void loseCheckpoints() throws Exception {
    call("deploy", "--stop");
    assertThat(watch.jobs("RUNNING")).isEmpty();
    String epoch = lastCommit().epoch();
    assertThat(servers.s3().keys("checkpoints/")).anyMatch(key -> key.endsWith("_metadata"));
    servers.s3().delete("checkpoints/");
    call("deploy");
    awaitNewEpoch(epoch);
    assertThat(watch.supervisorLines())
        .contains("Phase 1 builds its tables again: it has no usable checkpoint");
  }

  private void widenAndRebuild() throws Exception {
    String epoch = lastCommit().epoch();
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            new HashMap<String, Object>(servers.kafka().properties()),
            new StringSerializer(),
            new StringSerializer())) {
      producer.send(SalesLoad.sale(99_999, 2.5, 0)).get();
    }
    awaitNewEpoch(epoch);
    epoch = lastCommit().epoch();
    call("rebuild", "products");
    assertThat(lastCommit().epoch()).isNotEqualTo(epoch);
    assertThat(query("SELECT quantity FROM shop_mart.fact_sales WHERE quantity <> FLOOR(quantity)"))
        .isEqualTo("2.5");
  }

  private void assertNoSecrets() throws Exception {
    StringBuilder kept = new StringBuilder(printed).append(watch.allThatItShows());
    for (String key : servers.s3().keys("")) {
      // Data and state are compressed, but for this; and a job deletes files as it goes.
      if (key.matches(".*(\\.json|_metadata)")) {
        try {
          kept.append(new String(servers.s3().read(key), ISO_8859_1));
        } catch (NoSuchKeyException deleted) {
          continue;
        }
      }
    }
    try (Stream<Path> logs = Files.list(folder.resolve(".refinery/logs"))) {
      for (Path log : logs.toList()) {
        kept.append(Files.readString(log));
      }
    }
    ClusterWatch.assertNoneOf(servers.secrets(), kept.toString());
  }

  private Commit lastCommit() {
    try (Lake lake = new LakeAddress(servers.catalog().properties()).open()) {
      return CommitLog.last(lake, TableName.commits("shop")).orElseThrow();
    }
  }

  private void awaitNewCommit() throws Exception {
    long records = lastCommit().offsets().records();
    watch.await("new records", () -> lastCommit().offsets().records() > records);
  }

  private void awaitNewEpoch(String epoch) throws Exception {
    watch.await("a new epoch", () -> !lastCommit().epoch().equals(epoch));
  }

  private String query(String sql) {
    return call("query", "--format", "csv", sql).lines().skip(1).findFirst().orElseThrow();
  }

  private String call(String... words) {
    List<String> all = new ArrayList<>(List.of(words));
    all.addAll(List.of("--profile", "prod"));
    TestRefinery.Result result = shop.call(all.toArray(String[]::new));
    String output = result.out() + result.err();
    assertThat(result.status()).as(() -> output + watch.supervisorLines()).isZero();
    printed.append(output);
    return output;
  }
}
