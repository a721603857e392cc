package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.FaultyCatalog.Reply;
import dev.refinery.testing.TestRefinery.Running;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class EvolutionTest {
  private static final String REPLAY = "_raw.items from its start";
  private static final String COPIES =
      """
      sources: {items: {key: [id]}}
      tables:
        copy: {key: [id], sql: SELECT * FROM items}
      consumers:
        mart: {tables: {copy_of_copy: {key: [id], sql: SELECT * FROM items}}}
      """;

  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void fieldsAppearAtAnyDepthWhileFollowing() throws Exception {
    shop.broker().ensureTopic(shop.topic(), 2);
    shop.flink("parallelism.default", "2")
        .define(
            """
            sources: {items: {key: [id], columns: {buyer: {from: [buyerId]}}}}
            tables:
              copy: {key: [id], sql: SELECT * FROM items}
              places: {key: [id], sql: "SELECT id, home.geo.lat FROM items"}
            consumers:
              mart: {tables: {homes: {key: [id], sql: "SELECT id, home FROM items"}}}
              late: {tables: {units: {sql: "SELECT p.unit FROM items, UNNEST(parts) AS p"}}}
            """);
    send(0, "{id: 1, home: {city: 'Oslo'}, parts: [{n: 1}], tier: null}");
    send(1, "{id: 2, home: {city: 'Rome'}, parts: [null, {n: 2}], tags: []}", "{id: 3}");
    Running run = shop.follow();
    shop.awaitRows(run, "mart.homes", "1 [Oslo]", "2 [Rome]", "3 null");
    assertThat(run.output()).contains("places waits for", "units waits for");
    Map<Integer, String> ids = shop.table("items").schema().idToName();

    send(
        0,
        "{id: 1, home: {city: 'Bern'}}",
        "{id: 1, tier: 'gold', home: {city: 'Graz', geo: {lat: 47}}, parts: [{n: 3, unit: 'kg'}]}",
        "{id: 1, tier: 'gold', home: {city: 'Linz', geo: {lat: 48}}, parts: [{n: 3, unit: 'kg'}]}");
    shop.awaitRows(run, "places", "1 48", "2 null", "3 null");
    shop.assertRows(
        "items",
        "1 [Linz, [48]] [[3, kg]] gold",
        "2 [Rome, null] [null, [2, null]] null",
        "3 null null null");
    shop.assertRows("copy", "1 [Linz] [[3]]", "2 [Rome] [null, [2]]", "3 null null");
    shop.awaitRows(run, "mart.homes", "1 [Linz]", "2 [Rome]", "3 null");
    Scenario.await(
        run,
        () -> "late.units",
        () -> shop.rows("late.units").equals(List.of("kg", "null", "null")));
    assertThat(run.output()).doesNotContain(REPLAY);
    assertThat(shop.table("items").schema().idToName()).containsAllEntriesOf(ids);

    // An earlier record had this one as an empty array, which is more than a null now.
    send(1, "{id: 3, tags: ['new'], buyerId: []}");
    awaitColumn(run, "tags", "1 null", "2 []", "3 [new]");
    Scenario.awaitOutput(run, REPLAY);
    assertThat(run.output()).containsOnlyOnce(REPLAY);

    send(0, "{id: 4, buyer: [7]}");
    awaitColumn(run, "buyer", "1 null", "2 null", "3 []", "4 [7]");

    send(1, "{id: 2, home: {city: 'Pisa'}, parts: [{n: 2.5}]}");
    shop.awaitRows(
        run, "copy", "1 [Linz] [[3.0]]", "2 [Pisa] [[2.5]]", "3 null null", "4 null null");
    shop.awaitRows(run, "mart.homes", "1 [Linz]", "2 [Pisa]", "3 null", "4 null");
    run.stop().succeeded();
    assertThat(shop.epochs("audit.commits_mart")).hasSize(1);

    shop.call("rebuild").succeeded();
    shop.assertRows("copy", "1 [Linz] [[3.0]]", "2 [Pisa] [[2.5]]", "3 null null", "4 null null");
    shop.assertRows("mart.homes", "1 [Linz]", "2 [Pisa]", "3 null", "4 null");
    shop.call("verify").succeeded();
    assertChanges(
        "items tier null string",
        "items home.geo null struct",
        "items home.geo.lat null bigint",
        "items parts.unit null string",
        "items tags null array of string",
        "items buyer null array of bigint",
        "items parts.n bigint double",
        "copy parts.n bigint double");
  }

  @Test
  void tablesAndConsumersAdvanceWhileEveryRecordHasANewField() throws Exception {
    shop.define(COPIES);
    send(0, "{id: 0, n: 0}");
    Running run = shop.follow();
    AtomicInteger sent = new AtomicInteger();
    Runnable next =
        () -> send(0, "{id: 0, n: %d, field%<d: true}".formatted(sent.incrementAndGet()));

    for (int round = 0; round < 2; round++) {
      int before = sent.get();
      Scenario.await(
          run,
          () -> "the consumer to get past " + before,
          () -> {
            next.run();
            return shop.rows("mart.copy_of_copy", "n").stream()
                .anyMatch(n -> Integer.parseInt(n) > before);
          });
    }

    shop.awaitRows(run, "mart.copy_of_copy", "0 " + sent);
    Scenario.await(
        run,
        () -> "every new field to be listed",
        () -> shop.rows("audit.schema_changes", "column_path").size() >= sent.get());
    run.stop().succeeded();
    shop.assertArchived(sent.get() + 1);
    assertThat(run.output()).doesNotContain(REPLAY);
    assertThat(shop.rows("audit.schema_changes", "column_path"))
        .hasSize(sent.get())
        .doesNotHaveDuplicates();
  }

  @Test
  void aNewFieldCanChangeWhyAnEarlierRecordWasRejected() throws Exception {
    shop.define(
        "sources: {items: {key: [id], expect: {whole: \"CAST(home AS STRING) NOT LIKE"
            + " '%NULL%'\"}}}");
    send(0, "{id: 1, home: {city: 'Oslo'}}", "{size: 'large'}");
    shop.run();

    send(0, "{id: 2, size: 5}");
    shop.run();
    assertThat(shop.rows("audit.rejects", "_kafka_offset", "rule")).containsExactly("1 misfit");

    send(0, "{id: 3, home: {city: 'Rome', zip: '00100'}}");
    shop.run();
    assertThat(shop.rows("audit.rejects", "_kafka_offset", "rule"))
        .containsExactly("0 whole", "1 misfit");
  }

  @Test
  void eachChangeIsListedOnceWhereverTheRunDies() throws Exception {
    shop.withFaultyCatalog().withOneCommitPerRun().define(COPIES);
    send(0, "{id: 1, n: 1}");
    shop.run();
    assertChanges();

    send(0, "{id: 2, a: 1}");
    dieBeforeCommitOf("audit.schema_changes");
    send(0, "{id: 3, a: 1.5}");
    dieBeforeCommitOf("audit.commits");
    send(0, "{id: 4, n: 0.5}");
    shop.run();

    assertChanges(
        "items a null bigint",
        "items a bigint double",
        "items n bigint double",
        "copy n bigint double",
        "copy_of_copy n bigint double");
    assertThat(shop.rows("audit.schema_changes", "column_path", "new_type", "commit_id"))
        .contains("a bigint 2");
  }

  @Test
  void tablesWithoutTheirPropertiesAreFixedAsTheyAreAndReadFromTheRawLayer() throws Exception {
    shop.define(COPIES);
    send(0, "{id: 1, tags: []}");
    shop.run();
    try (Lake lake = new LakeAddress(EmbeddedCatalog.properties(shop.state())).open()) {
      for (TableName name :
          List.of(
              TableName.phaseOne(shop.name(), "items"),
              TableName.phaseOne(shop.name(), "copy"),
              TableName.ofConsumer(shop.name(), "mart", "copy_of_copy"))) {
        lake.load(name)
            .updateProperties()
            .remove("refinery.fixed-columns")
            .remove("refinery.values-without-column")
            .commit();
      }
    }
    assertThat(shop.run().err()).doesNotContain(" builds ");

    send(0, "{id: 2, tags: [5]}");
    shop.run();

    shop.assertRows("items", "1 []", "2 [5]");
    shop.assertRows("copy", "1", "2");
    shop.assertRows("mart.copy_of_copy", "1", "2");
  }

  /** Takes JSON with bare names and single quotes. */
  private void send(int partition, String... records) {
    shop.broker()
        .send(
            Stream.of(records)
                .map(json -> json.replaceAll("(\\w+):", "'$1':").replace('\'', '"'))
                .map(
                    json -> new ProducerRecord<String, String>(shop.topic(), partition, null, json))
                .toList());
  }

  private void awaitColumn(Running run, String column, String... rows) {
    Scenario.await(
        run,
        () -> column + " to be " + List.of(rows),
        () ->
            shop.table("items").schema().findField(column) != null
                && shop.rows("items", "id", column).equals(List.of(rows)));
  }

  private void dieBeforeCommitOf(String table) {
    FaultyCatalog.failCommit(shop.folder(), shop.qualified(table), Reply.UNKNOWN);
    assertThat(shop.failure("run")).contains("The catalog does not answer");
  }

  private void assertChanges(String... changes) {
    assertThat(shop.warehouse().has(shop.qualified("audit.schema_changes"))).isTrue();
    assertThat(
            shop.rows("audit.schema_changes", "table_name", "column_path", "old_type", "new_type"))
        .map(row -> row.substring(row.indexOf('.') + 1))
        .containsExactlyInAnyOrder(changes);
  }
}
