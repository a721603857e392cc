package dev.refinery.chaos;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.refinery.property.Workload;
import dev.refinery.servers.PostgresServer;
import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real process follows a real PostgreSQL, and is killed along the way. */
@Tag("servers")
class PostgresIT {
  private static final long SEED = Long.getLong("postgres.seed", 5);
  private static final String PROFILE = "--profile=" + Workload.PROFILE;
  private static final String SLOT =
      " FROM pg_replication_slots WHERE slot_name = 'refinery_shop_customers'";

  @TempDir Path folder;
  private PostgresServer server;

  @Test
  void endsEqualToATableUnderRandomWritesAndKeepsTheSlotSmall() throws Exception {
    try (PostgresServer started = new PostgresServer();
        Broker broker = new Broker(folder.resolve("broker"));
        TestRefinery refinery = new TestRefinery(folder.resolve("project"))) {
      server = started;
      refinery.write(
          "refinery.yaml",
          """
          name: shop
          commit_every: 500ms
          sources:
            customers: {postgres: {url: "%s", table: public.customers}, history: true}
            leads: {postgres: {url: "%1$s", table: leads}}
          profiles:
            %s: {kafka: {bootstrap.servers: "%s"}, flink: {parallelism.default: 2}}
          """
              .formatted(server.url("postgres"), Workload.PROFILE, broker.address()));
      try (CustomerTable table = new CustomerTable(server.connect("postgres"), SEED)) {
        table.execute("CREATE TABLE leads (id int PRIMARY KEY, name text)");
        table.write(100);
        killWhileWriting(refinery.folder(), table, "Taking a snapshot for customers");
        killWhileWriting(refinery.folder(), table, "(?s)(Commit \\d+:.*){2}");
        table.execute("TRUNCATE customers");
        table.write(100);

        TestRefinery.Running run = refinery.follow(PROFILE).awaitFollowing();
        table.execute("ALTER TABLE customers ADD referrer bigint");
        table.execute("UPDATE customers SET referrer = id WHERE id % 2 = 0");
        table.write(100);
        run.await(() -> run.output().contains("referrer"));
        keepsTheSlotSmall(run);
        table.write(50);
        run.stop().succeeded();

        table.write(50);
        assertThat(refinery.call("run", PROFILE).succeeded().err() + run.output())
            .doesNotContain("Taking a snapshot");
        List<String> rows = query(refinery, "SELECT * FROM customers");
        assertThat(rows)
            .hasSizeGreaterThan(30)
            .hasSize((int) number("SELECT count(*) FROM customers"));
        assertThat(table.differences(rows)).as("Seed " + SEED).isEmpty();
        assertThat(table.differences(rows.subList(1, rows.size()))).isNotEmpty();
        String current = "SELECT * FROM customers_history WHERE valid_to IS NULL";
        assertThat(table.differences(query(refinery, current))).as("Seed " + SEED).isEmpty();
      }
      assertThat(query(refinery, "SELECT id, name FROM leads")).isEmpty();
      waitsForADatabaseThatIsAway(refinery);
      assertThat(query(refinery, "SELECT message FROM shop_audit.rejects")).isEmpty();
      refinery.call("verify", PROFILE).succeeded();
      assertNoFileHasThePassword(refinery.folder());
    }
  }

  private static void killWhileWriting(Path project, CustomerTable table, String moment)
      throws IOException {
    try (RefineryProcess run = RefineryProcess.start(project, "run", "--follow")) {
      run.await(
          moment,
          () -> {
            assertThatCode(() -> table.write(1)).doesNotThrowAnyException();
            return Pattern.compile(moment).matcher(run.output()).find();
          });
      run.kill();
    }
  }

  /** Writes 40 MB to another table and another database, while the captured table is idle. */
  private void keepsTheSlotSmall(TestRefinery.Running run) {
    long start = number("SELECT pg_current_wal_lsn() - '0/0'");
    execute("postgres", "CREATE DATABASE other");
    for (String database : List.of("postgres", "other")) {
      execute(
          database,
          "CREATE TABLE noise AS SELECT repeat('x', 1000) FROM generate_series(1, 20000)");
    }
    assertThat(number("SELECT pg_current_wal_lsn() - '0/0'") - start).isGreaterThan(40_000_000);
    run.await(
        () -> {
          // The server moves a slot only to points that it logs every 15 s, and at a checkpoint.
          execute("postgres", "CHECKPOINT");
          return number("SELECT pg_current_wal_lsn() - restart_lsn" + SLOT) < 2 << 20;
        });
  }

  private void waitsForADatabaseThatIsAway(TestRefinery refinery) throws IOException {
    execute("postgres", "INSERT INTO leads VALUES (1, 'first'), (2, 'second')");
    server.stop();
    TestRefinery.Result plain = refinery.call("run", PROFILE);
    assertThat(plain.status()).isOne();
    assertThat(plain.err()).contains("Cannot capture", "refused");

    TestRefinery.Running run = refinery.follow(PROFILE).awaitFollowing();
    assertThat(run.output()).contains("The capture of leads stopped", "Trying again");
    server.start("logical");
    execute("postgres", "DELETE FROM leads WHERE id = 1");
    run.await(
        () -> query(refinery, "SELECT name FROM leads").equals(List.of("{\"name\":\"second\"}")));
    assertThat(run.stop().succeeded().err()).doesNotContain("Taking a snapshot", "Planning again");
  }

  private static void assertNoFileHasThePassword(Path project) throws IOException {
    try (Stream<Path> files = Files.walk(project)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (!file.endsWith("refinery.yaml")) {
          assertThat(Files.readString(file, ISO_8859_1).contains(PostgresServer.PASSWORD))
              .as("The password is in " + file)
              .isFalse();
        }
      }
    }
  }

  private static List<String> query(TestRefinery refinery, String sql) {
    return refinery
        .call("query", PROFILE, "--format=jsonl", sql)
        .succeeded()
        .out()
        .lines()
        .toList();
  }

  private void execute(String database, String sql) {
    try (Connection connection = server.connect(database)) {
      connection.createStatement().execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private long number(String sql) {
    try (Connection connection = server.connect("postgres")) {
      ResultSet rows = connection.createStatement().executeQuery(sql);
      rows.next();
      return rows.getLong(1);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
