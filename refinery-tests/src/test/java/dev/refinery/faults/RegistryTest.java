package dev.refinery.faults;

import static dev.refinery.testing.FileTree.filesIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.FaultyCatalog.Reply;
import dev.refinery.testing.TestRefinery.Running;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A registry that goes away, is set up again, or is the wrong one. */
@Tag("faults")
class RegistryTest {
  private static final String AVRO = "sources: {items: {key: [id], format: avro}}";
  private static final String PASSWORD = "open-sesame";

  @RegisterExtension final Scenario shop = new Scenario();
  @TempDir Path folder;
  private EmbeddedRegistry registry;

  @BeforeEach
  void start() {
    registry = EmbeddedRegistry.start(folder);
    shop.flink("parallelism.default", "2")
        .registry("url", registry.url())
        .registry("basic.auth.user.info", "shop:" + PASSWORD);
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  @Test
  void recordsWaitForTheRegistryAndKeepTheSchemasThatItGaveThen() throws Exception {
    shop.define(AVRO).broker().growTo(shop.topic(), 2);
    register("id", "n");
    register("n", "id");
    send(0, 1, 1, 10);
    send(1, 3, 2, 20);
    Running run = shop.follow();
    shop.assertRows("items", "1 10");

    registry.close();
    send(1, 2, 30, 3);
    Scenario.awaitOutput(run, "The schema registry did not give the schema 2");
    registry = EmbeddedRegistry.start(folder);
    shop.awaitRows(run, "items", "1 10", "3 30");
    run.stop().succeeded();

    registry.close();
    send(0, 1, 40, 4);
    assertThat(shop.failure("run")).contains("schema 1", "wait in Kafka").doesNotContain(PASSWORD);

    // Now 1 means another schema, and 3, which was unknown, means one.
    restartEmpty();
    register("n", "id");
    register("other", "id");
    register("id", "n");
    shop.run();
    registry.close();
    assertThat(shop.call("rebuild").succeeded().err()).contains("the schemas [3] stay rejected");
    shop.call("verify").succeeded();

    shop.assertRows("items", "1 10", "3 30", "4 40");
    assertThat(shop.rows("audit.rejects", "rule", "_kafka_partition", "_kafka_offset"))
        .containsExactly("unknown_schema 1 0");
    assertThat(shop.state().resolve("registry")).doesNotExist();
    for (Path log : filesIn(shop.state().resolve("logs"))) {
      assertThat(log).content().doesNotContain(PASSWORD);
    }
  }

  @Test
  void recordsArchivedAsJsonAreReadOnceFormatAndRegistryAreRight() throws Exception {
    shop.define("sources: {items: {key: [id], columns: {id: bigint}}}");
    shop.broker().send(Collections.nCopies(100, record(0, 1, 1, 10)));
    assertThat(shop.call("run").status()).isOne();
    shop.assertArchived(100);

    shop.write(AVRO);
    assertThat(shop.failure("run")).contains("has none of the Avro schemas");

    register("id", "n");
    send(0, 1, 2, 20);
    shop.run();
    registry.close();
    shop.call("verify").succeeded();

    assertThat(shop.rows("items", "id", "n")).containsExactly("1 10", "2 20");
    shop.assertRows("audit.rejects");
  }

  @Test
  void aRebuildAsksAgainAboutWhatTheWrongRegistryMadeUnreadable() throws Exception {
    shop.withFaultyCatalog().define(AVRO);
    register("id", "n");
    register("{'type':'record','name':'Other','fields':[{'name':'id','type':'long'}]}");
    send(0, 1, 1, 10);
    send(0, 2, 20, 2);
    send(0, 3, 3, 30);
    send(0, 9, 9, 90);
    assertThat(shop.run().err()).contains("refinery rebuild items");
    shop.assertRows("items", "1 10");

    // 1 must keep the meaning under which its record was read.
    restartEmpty();
    register("other", "id");
    register("n", "id");
    register("id", "added");
    FaultyCatalog.failCommit(shop.folder(), shop.qualified("audit.rejects"), Reply.UNKNOWN);
    assertThat(shop.failure("rebuild")).contains("now has the schemas [2, 3]");

    // A run finishes that rebuild. What it finds says nothing about later records.
    restartEmpty();
    send(0, 3, 4, 40);
    shop.run();
    shop.assertRows("items", "1 10 null", "2 20 null", "3 null 30");
    assertThat(shop.rows("audit.rejects", "rule", "_kafka_offset"))
        .containsExactly("unknown_schema 3", "unknown_schema 4");
    registry.close();
    shop.call("verify").succeeded();
  }

  private void restartEmpty() throws IOException {
    registry.close();
    Files.delete(folder.resolve("schemas.json"));
    registry = EmbeddedRegistry.start(folder);
  }

  @Test
  void debeziumsKeysAndValuesAreRebuiltWithoutTheRegistry() throws Exception {
    shop.flink("state.backend.type", "hashmap")
        .define("sources: {items: {key: [id], format: debezium-avro}}");
    register(
        """
        {'type':'record','name':'Envelope','fields':[{'name':'op','type':'string'},
          {'name':'after','type':['null',{'type':'record','name':'Value','fields':[
            {'name':'id','type':'int'},
            {'name':'due','type':{'type':'int','connect.name':'io.debezium.time.Date'}},
            {'name':'note','type':'string'}]}]}]}
        """);
    register("{'type':'record','name':'Key','fields':[{'name':'id','type':'int'}]}");
    shop.broker()
        .send(
            List.of(
                change("c", 1, 1, "truncated"),
                new ProducerRecord<>(shop.topic(), "\0\0\0\0\1\2t\0"),
                change("c", 2, 1, "kept"),
                change("u", 2, 2, "__debezium_unavailable_value"),
                change("c", 3, 1, "deleted"),
                new ProducerRecord<>(shop.topic(), "\0\0\0\0\2\6", null)));
    shop.run();
    shop.assertRows("items", "2 1970-01-03 kept");

    registry.close();
    assertThat(shop.call("rebuild").succeeded().err()).doesNotContain("registry");
    shop.assertRows("items", "2 1970-01-03 kept");
    shop.assertRows("audit.rejects");
  }

  private ProducerRecord<String, String> change(String op, int id, int due, String note) {
    String value =
        "\0\0\0\0\1\2%s\2%c%c%c%s".formatted(op, 2 * id, 2 * due, 2 * note.length(), note);
    return new ProducerRecord<>(shop.topic(), value);
  }

  private void register(String first, String second) throws Exception {
    register(
        "{'type':'record','name':'Item','fields':[{'name':'%s','type':'long'},{'name':'%s','type':'long'}]}"
            .formatted(first, second));
  }

  private void register(String singleQuoted) throws Exception {
    String schema = singleQuoted.replace('\'', '"');
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(registry.url() + "/subjects/items/versions"))
            .header("Content-Type", "application/json")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    new ObjectMapper().writeValueAsString(Map.of("schema", schema))))
            .build();
    assertThat(
            HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode())
        .isEqualTo(200);
  }

  private void send(int partition, int schema, int first, int second) {
    shop.broker().send(List.of(record(partition, schema, first, second)));
  }

  /** Avro writes a number under 64 as one byte of twice its value, so the record is ASCII. */
  private ProducerRecord<String, String> record(int partition, int schema, int first, int second) {
    byte[] value = {0, 0, 0, 0, (byte) schema, (byte) (2 * first), (byte) (2 * second)};
    return new ProducerRecord<>(shop.topic(), partition, null, new String(value, UTF_8));
  }
}
