package dev.refinery.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicInspector;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.TableMark;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitHistory;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.maintain.Maintenance;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.model.Housekeeping;
import dev.refinery.schemas.registry.RegistryAccess;
import dev.refinery.servers.ProductionServers;
import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker that demands SASL over TLS, REST and JDBC catalogs, and S3. */
@Tag("servers")
class ProductionTest {
  private static final String PROJECT =
      """
      name: shop
      sources:
        orders: {files: data/*.csv, key: [id]}
        people: {postgres: {url: "${MART_URL}", user: postgres, password: "${MART_PASSWORD}", table: people}}
      tables:
        sales:
          sql: SELECT o.id, p.name, o.amount FROM orders o JOIN people p ON p.id = o.person
          key: [id]
          publish: true
          versions: {1: [id, amount AS total]}
      consumers:
        partner:
          to: [files]
          tables: {totals: {sql: SELECT * FROM sales_v1, key: [id]}}
      profiles:
        rest:
          kafka:
            bootstrap.servers: ${KAFKA_SERVERS}
            security.protocol: SASL_SSL
            sasl.mechanism: PLAIN
            sasl.jaas.config: >-
              org.apache.kafka.common.security.plain.PlainLoginModule required
              username="${KAFKA_USER}" password="${KAFKA_PASSWORD}";
            ssl.truststore.type: PEM
            ssl.truststore.certificates: ${KAFKA_CA}
          registry: {url: "${REGISTRY}"}
          catalog: {type: rest, uri: "${CATALOG_URI}", token: "${CATALOG_TOKEN}", %s}
          flink: {parallelism.default: 1}
          to:
            partner:
              - {type: files, path: "s3://lake/export/", mode: changes}
              - {type: files, path: "s3://lake/parquet", format: parquet}
      """
          .replace(
              "%s",
              "client.region: \"${S3_REGION}\", s3.endpoint: \"${S3_ENDPOINT}\","
                  + " s3.path-style-access: true, s3.access-key-id: \"${S3_ACCESS_KEY}\","
                  + " s3.secret-access-key: \"${S3_SECRET_KEY}\"");

  private static ProductionServers servers;

  private final List<String> printed = new ArrayList<>();

  @BeforeAll
  static void start() throws IOException {
    servers = new ProductionServers();
  }

  @AfterAll
  static void stop() throws IOException {
    servers.close();
  }

  @Test
  void theCommandsWorkAgainstTheProfileAndNoSecretIsKept(@TempDir Path folder) throws Exception {
    sql("CREATE TABLE people (id bigint PRIMARY KEY, name text)");
    sql("INSERT INTO people VALUES (1, 'Ada')");
    Map<String, String> environment = servers.environment();
    try (EmbeddedRegistry registry = EmbeddedRegistry.start(folder.resolve("registry"));
        TestRefinery shop = new TestRefinery(folder, environment)) {
      environment.put("REGISTRY", registry.url());
      shop.write("refinery.yaml", PROJECT).write("data/1.csv", "id,person,amount\n1,1,5\n2,1,7\n");
      call(shop, "run");
      long first;
      try (Lake lake = new LakeAddress(servers.catalog().properties()).open()) {
        first = CommitLog.last(lake, TableName.commits("shop")).orElseThrow().id();
      }

      shop.write("data/2.csv", "id,person,amount\n2,1,8\n");
      sql("UPDATE people SET name = 'Bea'");
      call(shop, "rebuild");

      assertThat(call(shop, "get", "--format=csv", "sales", "2")).contains("2,Bea,8");
      String total = "SELECT SUM(total) FROM sales_v1";
      assertThat(call(shop, "query", "--format=csv", "--fresh", total).lines()).endsWith("13");
      String asOf = "--as-of=" + first;
      assertThat(call(shop, "query", "--format=csv", asOf, total).lines()).endsWith("12");
      call(shop, "verify");

      assertThat(servers.s3().keys("warehouse/shop_raw/_kept/orders-"))
          .filteredOn(key -> key.endsWith(".csv.gz"))
          .hasSize(2);

      assertThat(exported()).containsPattern("insert,\\d+,2,8");
      assertThat(folder.resolve("export")).doesNotExist();

      environment.put("KAFKA_PASSWORD", "wrong\"" + servers.secrets().get(0));
      TestRefinery.Result refused = shop.call("run", "--profile", "rest");
      assertThat(refused.status()).isEqualTo(1);
      assertThat(refused.err()).contains("Invalid username or password");
      printed.add(refused.err());
    }
    assertThat(folder.resolve(".refinery/checkpoints"))
        .isDirectoryRecursivelyContaining("glob:**/_metadata");
    try (Stream<Path> files = Files.walk(folder.resolve(".refinery"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        requireNoSecret(file.toString(), Files.readString(file, ISO_8859_1));
      }
    }
    for (String key : servers.s3().keys("")) {
      requireNoSecret(key, new String(servers.s3().read(key), ISO_8859_1));
    }
    printed.forEach(text -> requireNoSecret(text, text));
  }

  @Test
  void aTakeoverFencesOutACommitThatIsAlreadyAtTheRestCatalog() {
    LakeAddress address = new LakeAddress(servers.catalog().properties());
    try (Lake one = address.open();
        Lake other = address.open()) {
      // Both with and without an earlier commit.
      for (int earlier = 0; earlier < 2; earlier++) {
        TableName name = TableName.commits("fenced" + earlier);
        CommitLog former = CommitLog.ensure(one, name);
        CommitLog next = CommitLog.ensure(other, name);
        former.claim("former");
        if (earlier > 0) {
          former.append(commit(1), "batch", "former");
        }

        servers.catalog().beforeNextCommit(() -> next.claim("next"));
        assertThatThrownBy(() -> former.append(commit(7), "batch", "former"))
            .hasMessageContaining("A newer run has taken over");
        assertThat(next.last().map(Commit::id).orElse(0L)).isEqualTo(earlier);

        servers.catalog().loseNextReply();
        next.append(commit(2), "batch", "next");
        next.claim("third");
        assertThat(former.last().map(Commit::id)).contains(2L);
        assertThat(OutsideChanges.of(one.load(name))).isNotEqualTo(OutsideChanges.CHANGED);
      }
    }
  }

  @Test
  void aSweepDeletesOldSnapshotsAndOrphansFromS3AndNothingElse() {
    LakeAddress address = new LakeAddress(servers.catalog().properties());
    TableName name = TableName.commits("swept");
    String folder = "warehouse/swept_audit/commits/";
    try (Lake lake = address.open()) {
      CommitLog log = CommitLog.ensure(lake, name);
      log.claim("owner");
      log.append(commit(1), "batch", "owner");
      log.append(commit(2), "batch", "owner");
      servers
          .s3()
          .write(
              folder + "data/" + TableMark.of(lake.load(name)).on("left-by-a-crash.parquet"),
              "half a file");
      // So that all which is unused is old enough, however coarse the server's times are.
      Duration past = Duration.ofMinutes(-1);
      Housekeeping retain = new Housekeeping(past, Duration.ofDays(100_000), past);
      CommitPlan plan =
          new CommitPlan(
              address,
              name,
              "owner",
              "epoch",
              "",
              List.of(),
              Offsets.NONE,
              List.of(),
              retain,
              Map.of(),
              null,
              Map.of());

      new Maintenance(lake, plan).sweepIfDue(new Maintenance.Uncommitted(Instant.MAX, List.of()));

      assertThat(lake.load(name).snapshots()).hasSize(1);
      assertThat(servers.s3().keys(folder + "metadata/snap-")).hasSize(1);
      assertThat(servers.s3().keys(folder + "data/")).hasSize(2);
      assertThat(new CommitHistory(lake, name).entries()).hasSize(2);
    }
  }

  @Test
  void aJdbcCatalogKeepsTablesOnS3AndNeverRepeatsItsPassword() {
    Map<String, String> properties = new HashMap<>(servers.s3().catalogProperties());
    properties.put("type", "jdbc");
    properties.put("uri", servers.postgres().url("postgres"));
    properties.put("warehouse", "s3://lake/jdbc");
    try (Lake lake = new LakeAddress(properties).open()) {
      CommitLog log = CommitLog.ensure(lake, TableName.commits("kept"));
      log.claim("owner");
      log.append(commit(1), "batch", "owner");
      assertThat(log.last().map(Commit::id)).contains(1L);
    }
    assertThat(servers.s3().keys("jdbc/kept_audit/commits-"))
        .filteredOn(key -> key.contains("/data/"))
        .hasSize(1);

    properties.put("uri", servers.postgres().url("missing"));
    assertThatThrownBy(new LakeAddress(properties)::open)
        .hasMessageContaining("database \"missing\" does not exist")
        .satisfies(
            failure -> requireNoSecret("the trace", Throwables.getStackTraceAsString(failure)));
  }

  @Test
  void aKafkaClientRepeatsNoPieceOfAJaasLineThatItCannotParse() {
    Map<String, String> properties = new HashMap<>(servers.kafka().properties());
    properties.put("sasl.jaas.config", "Module required password=\"open\"spelt\"\";");

    assertThatThrownBy(
            () -> new TopicInspector(new KafkaAccess(properties, new RegistryAccess(Map.of()))))
        .hasStackTraceContaining("in JAAS config")
        .satisfies(e -> assertThat(Throwables.getStackTraceAsString(e)).doesNotContain("spelt"));
  }

  private String call(TestRefinery shop, String command, String... arguments) {
    List<String> words = new ArrayList<>(List.of(command, "--profile", "rest"));
    words.addAll(List.of(arguments));
    TestRefinery.Result result = shop.call(words.toArray(String[]::new)).succeeded();
    printed.add(result.out() + result.err());
    return result.out();
  }

  private static String exported() throws IOException {
    StringBuilder rows = new StringBuilder();
    byte[] manifest = servers.s3().read("export/totals/manifest.json");
    for (var file : new ObjectMapper().readTree(manifest).get("files")) {
      rows.append(new String(servers.s3().read("export/totals/" + file.asText()), UTF_8));
    }
    return rows.toString();
  }

  private static void requireNoSecret(String where, String text) {
    assertThat(servers.secrets()).as(where).noneMatch(text::contains);
  }

  private static void sql(String statement) throws SQLException {
    try (Connection database = servers.postgres().connect("postgres");
        Statement call = database.createStatement()) {
      call.execute(statement);
    }
  }

  private static Commit commit(long id) {
    return new Commit(id, Instant.EPOCH, "epoch", id, "", null, Offsets.NONE, Map.of(), Map.of());
  }
}
