package dev.refinery.model.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.refinery.model.DestinationSpec;
import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.BadRecords;
import dev.refinery.model.FileInput.Format;
import dev.refinery.model.FileInput.Redelivery;
import dev.refinery.model.PartitionField;
import dev.refinery.model.PartitionField.Transform;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.PinnedType.Simple;
import dev.refinery.model.Profile;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProjectReaderTest {
  private static final String START = "name: shop\nsources: {orders: {}}\n";

  @TempDir Path folder;

  @Test
  void fillsInDefaults() throws IOException {
    Project project =
        read(
            "\uFEFFname: shop\r\nsources:\r\n  visits:\r\n    files: v/*.csv\r\n  clicks:\r\n"
                + "consumers: {ml: {tables: {f: {sql: SELECT 1}}}}\r\n");

    assertThat(project.commitEvery()).isEqualTo(Duration.ofSeconds(10));
    Source visits = project.sources().get(0);
    assertThat(visits.topic()).isEqualTo("shop.raw.visits");
    assertThat(visits.partitions()).isEqualTo(1);
    assertThat(visits.maxRejects()).isEqualTo(0.1);
    assertThat(visits.files().redelivery()).isEqualTo(Redelivery.CHANGES);
    assertThat(project.sources().get(1).place()).hasToString("refinery.yaml:5:3");
    assertThat(project.consumers().get(0).destinations())
        .containsExactly(new DestinationSpec.Iceberg());
  }

  @Test
  void readsLongForms() throws IOException {
    Source source =
        read("""
        name: shop
        sources:
          lines:
            files: {path: l/*.txt, format: CSV, skip: 2, header: [id, at], delimiter: tab,
                    encoding: latin1, nulls: [null, NA], bad_records: reject}
            key: id
            columns:
              price: NUMERIC(10, 2)
              at: {type: timestamp, required: true, from: time, pattern: [dd/MM/yyyy, epoch_millis]}
            expect:
              priced: price >= 0
              small: {check: price < 9, on_fail: warn}
            max_rejects: 7%
            partition_by: [stage, month(at), bucket(16, id), "truncate(4, code)"]
        """)
            .sources()
            .get(0);

    assertThat(source.files())
        .isEqualTo(
            new FileInput(
                "l/*.txt",
                Format.CSV,
                null,
                2,
                List.of("id", "at"),
                '\t',
                "latin1",
                List.of("null", "NA"),
                BadRecords.REJECT,
                Redelivery.CHANGES));
    assertThat(source.key()).containsExactly("id");
    assertThat(source.pins())
        .containsExactly(
            new Pin("price", new PinnedType.Decimal(10, 2), false, List.of(), List.of()),
            new Pin(
                "at",
                Simple.TIMESTAMP,
                true,
                List.of("time"),
                List.of("dd/MM/yyyy", "epoch_millis")));
    assertThat(source.rules())
        .map(
            rule ->
                "%s, %s, %s, %s"
                    .formatted(
                        rule.name(), rule.check().text(), rule.check().place(), rule.onFail()))
        .containsExactly(
            "priced, price >= 0, refinery.yaml:11:15, REJECT",
            "small, price < 9, refinery.yaml:12:22, WARN");
    assertThat(source.maxRejects()).isEqualTo(0.07);
    assertThat(source.partitionBy())
        .containsExactly(
            new PartitionField(Transform.IDENTITY, "stage", 0),
            new PartitionField(Transform.MONTH, "at", 0),
            new PartitionField(Transform.BUCKET, "id", 16),
            new PartitionField(Transform.TRUNCATE, "code", 4));
  }

  @Test
  void placesSqlAtItsFirstLine() throws IOException {
    write("tables/filed.sql", "\uFEFFSELECT '${KEPT}'");

    assertThat(read(START + "tables:\n  filed:\n  inline:\n    sql: |\n      SELECT 1\n").tables())
        .map(table -> table.sql().place() + " " + table.sql().text())
        .containsExactly("tables/filed.sql:1:1 SELECT '${KEPT}'", "refinery.yaml:7:7 SELECT 1\n");
    assertThat(problems(START + "tables: {filed: {sql: SELECT 1}}"))
        .contains("also given by tables/filed.sql");
  }

  @Test
  void avroFromAProfilesOwnKafkaNeedsItsRegistry() throws IOException {
    write(
        "refinery.yaml",
        """
        name: shop
        sources: {orders: {format: avro}}
        profiles:
          half: {kafka: {a: b}}
          whole: {kafka: {a: b}, registry: {url: c}}
          embedded: {flink: {a: b}}
        """);

    assertThat(failure(Map.of(), "half")).contains("refinery.yaml:4", "needs \"registry\"");
    assertThat(ProjectReader.read(folder, Map.of(), "whole").profiles()).hasSize(1);
    assertThat(ProjectReader.read(folder, Map.of(), "embedded").profiles()).hasSize(1);
  }

  @Test
  void substitutesInTheChosenProfileOnly() throws IOException {
    write(
        "refinery.yaml",
        START
            + """
            profiles:
              prod: {kafka: {a: "${A}", b: "${B:-9092}"}}
              other: {kafka: {a: "${UNSET}"}}
            """);
    Map<String, String> environment = Map.of("A", "x: [$1, ${B}");

    assertThat(ProjectReader.read(folder, environment, "prod").profiles())
        .isEqualTo(
            Map.of(
                "prod",
                new Profile(
                    Map.of("a", "x: [$1, ${B}", "b", "9092"), Map.of(), Map.of(), Map.of(), null)));
    assertThat(ProjectReader.read(folder, environment, null).profiles()).isEmpty();
    assertThat(failure(environment, "other")).contains("refinery.yaml:5", "UNSET is not set");
    assertThat(failure(environment, "prd")).contains("Did you mean \"prod\"?");
  }

  @Test
  void keepsSecretsOutOfMessages() throws IOException {
    write(
        "refinery.yaml",
        START + "consumers: {m: {to: {type: jdbc, url: '${U}'}, tables: {t: {sql: x, key: a}}}}");

    assertThat(failure(Map.of("U", "postgres://u:hunter2@h"), null))
        .contains("must start with jdbc:")
        .doesNotContain("hunter2");
  }

  @Test
  void reportsEveryProblemInLineOrder() throws IOException {
    assertThat(
            problems("name: shop\nsources:\n  a:\n    orderby: x\n  A:\n    key: x\n    key: y\n")
                .lines())
        .containsExactly(
            "refinery.yaml:4:5: unknown key \"orderby\" in \"a\". Did you mean \"order_by\"?",
            "refinery.yaml:5:3: the name \"A\" is taken by \"a\" on line 3. Rename one.",
            "refinery.yaml:7:5: duplicate key \"key\", first on line 6. Keep one.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {order_by: x}                          | needs a "key"
          {history: true}                        | "history" needs a "key"
          {key: x, history: always}              | must be true or false
          {topic: a b}                           | a Kafka topic name
          {topic: shop.landed}                   | Choose another
          {format: yaml}                         | must be json
          {files: }                              | "files" needs a value
          {files: {skip: 1}}                     | needs "path"
          {files: {path: a, encoding: klingon}}  | a character set
          {max_rejects: 10}                      | from 0 to 1
          {columns: {_source_row: int}}          | cannot be pinned
          {columns: {a: strng}}                  | Did you mean "string"?
          {columns: {a: decimal(10,2)}}          | in quotes
          {columns: {a: 'decimal(39,2)'}}        | p from 1 to 38
          {columns: {a: {pattern: yyyy}}}        | needs the type date
          {columns: {a: map<array<strng>>}}      | Did you mean "string"?
          {columns: {a: {type: int, pattern: x}}} | must be "1,234.5" or
          {files: {path: a, format: xml, skip: 1}} | is for CSV, and the format is xml
          {columns: {a: {type: 'decimal(9,2)', pattern: base64}}} | must be "1,234.5" or
          {format: debezium-json, columns: {a: {type: 'decimal(9,2)', pattern: x}}} | must be base64 or
          {format: debezium-json, columns: {a: {type: time, pattern: HH}}} | epoch_micros
          {partition_by: 'bucket(0, a)'}         | cannot partition by
          {references: {columns: x}}             | needs "to"
          {references: {columns: x, to: b}}      | refers to "b", which is not a source or a table
          {references: {columns: x, to: a}}      | needs a key to refer to, and a has none
          {key: [p, q], references: {columns: x, to: a}} | has the columns [x], but the key of a is [p, q]
          {key: p, references: {columns: x, to: a, hold: true}} | on a table that selects from a
          {topic: ${T}}                          | put "${NAME}" in quotes
          """)
  void refusesASource(String source, String message) throws IOException {
    assertThat(problems("name: shop\nsources:\n  a: " + source))
        .startsWith("refinery.yaml:3:")
        .contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          commit_every: 50ms                                     | at least 100ms
          tables: {a-b: {sql: x}}                                | must be a letter
          tables: {t: }                                          | tables/t.sql
          tables: {t: {sql: x, key: a, references: {columns: b, to: t, hold: true}}} | for a parent in itself
          consumers: {m: {tables: {t: {sql: x, key: a}}}, n: {tables: {u: {sql: x, references: {columns: a, to: t}}}}} | that it may read
          consumers: {Audit: {tables: {t: {sql: x}}}}            | cannot be called
          consumers: {m: {tables: {ORDERS: {sql: x}}}}           | is taken by "orders"
          consumers: {m: {to: jdbc, tables: {t: {sql: x}}}}      | needs a "key"
          consumers: {m: {to: {type: iceberg, path: x}, tables: {t: {sql: x}}}} | unknown key "path"
          consumers: {m: {every: 1, tables: {t: {sql: x}}}}      | such as 10s
          consumers: {m: {to: {type: files, format: xls}, tables: {t: {sql: x}}}} | csv or jsonl or parquet
          consumers: {m: {to: {type: files, format: jsonl, escape_formulas: true}, tables: {t: {sql: x}}}} | is for csv
          consumers: {m: {to: files, tables: &t {t: {sql: x}}}, n: {to: {type: files, path: ./export}, tables: *t}} | same path
          """)
  void refusesTheRest(String yaml, String message) throws IOException {
    assertThat(problems(START + yaml)).startsWith("refinery.yaml:3:").contains(message);
  }

  @Test
  void readsAPostgresSourceAndNeverShowsItsUrl() throws IOException {
    String yaml = "name: Shop\nsources: {%s: {postgres: {table: t, url: '%s'%s}%s}}";
    String url = "jdbc:postgresql://db/crm?password=sesame";
    Source source = read(yaml.formatted("people", url, "", ", delete_when: gone")).sources().get(0);
    assertThat(source.format()).isEqualTo(Source.Format.DEBEZIUM_JSON);
    assertThat(source.postgres().slot()).isEqualTo("refinery_shop_people");
    assertThat(source.toString()).doesNotContain("sesame");
    assertThat(read(yaml.formatted("p".repeat(60), url, "", "")).sources().get(0).postgres().slot())
        .hasSize(63);

    assertThat(problems(yaml.formatted("people", url, ", slot: debezium", ", order_by: at")))
        .contains("\"slot\" must be refinery_", "\"order_by\" does not go with");
    for (String wrong :
        List.of("postgres://me:sesame@db/crm", "jdbc:postgresql://me:sesame@db/crm")) {
      assertThat(problems(yaml.formatted("people", wrong, "", "")))
          .contains("\"url\"")
          .doesNotContain("sesame");
    }
  }

  @Test
  void keepsTheNameOfAHistoryFree() throws IOException {
    String yaml =
        "name: shop\nsources:\n  %s: {}\n  a: {key: x, history: %s}\ntables: {%s: {sql: x}}";
    assertThat(problems(yaml.formatted("b", true, "A_History")))
        .startsWith(
            "refinery.yaml:5:10: the name \"A_History\" is taken by the history of \"a\" on line"
                + " 4");
    assertThat(problems(yaml.formatted("a_history", true, "t")))
        .startsWith(
            "refinery.yaml:4:3: the name \"a_history\", for the history of \"a\", is taken");
    assertThat(read(yaml.formatted("b", false, "a_history")).tables()).hasSize(1);
  }

  @Test
  void refusesTwoSourcesWithOneSlot() throws IOException {
    String yaml =
        """
        name: shop
        sources:
          a: {postgres: {table: a, url: 'jdbc:postgresql://db/crm', slot: refinery_x}}
          b: {postgres: {table: b, url: 'jdbc:postgresql://%s/crm', slot: refinery_x}}
        """;
    assertThat(problems(yaml.formatted("db")))
        .startsWith("refinery.yaml:4:3: source \"b\" has the same \"slot\" as \"a\"");
    assertThat(read(yaml.formatted("other")).sources()).hasSize(2);
  }

  @Test
  void boundsTheFile() throws IOException {
    assertThat(problems("a: " + "[".repeat(100_000))).contains("nested deeper");
    assertThat(problems("a: &a [x]\nb: [" + "*a, ".repeat(101) + "]")).contains("more aliases");
    assertThat(problems("#".repeat(2 << 20))).contains("limit of 1 MB");
    assertThat(problems("")).contains("empty");
  }

  private Project read(String yaml) throws IOException {
    write("refinery.yaml", yaml);
    return ProjectReader.read(folder, Map.of(), null);
  }

  private String problems(String yaml) throws IOException {
    write("refinery.yaml", yaml);
    return failure(Map.of(), null);
  }

  private String failure(Map<String, String> environment, String profile) {
    RefineryException error =
        catchThrowableOfType(
            RefineryException.class, () -> ProjectReader.read(folder, environment, profile));
    assertThat(error.exitStatus()).isEqualTo(2);
    return error.getMessage();
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(folder.resolve(file).getParent());
    Files.writeString(folder.resolve(file), text);
  }
}
