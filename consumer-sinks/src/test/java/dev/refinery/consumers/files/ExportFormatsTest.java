package dev.refinery.consumers.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.refinery.consumers.Shop;
import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.destination.Owner;
import dev.refinery.lake.Commit;
import dev.refinery.lake.LocalFileIo;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.DestinationSpec.Files.Format;
import dev.refinery.model.DestinationSpec.Files.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reads exports as the docs tell their readers to. */
class ExportFormatsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SALES = "id INT, item STRING";

  private Shop shop;
  private Path folder;

  @BeforeEach
  void open(@TempDir Path temporary) throws IOException {
    shop = new Shop(temporary);
    folder = shop.folder.resolve("export/sales");
  }

  @AfterEach
  void close() {
    shop.close();
  }

  @ParameterizedTest
  @EnumSource
  void changesAddUpToTheTableWhateverHappensBetweenTwoExports(Format format) throws IOException {
    DestinationSpec to = Shop.export(format, Mode.CHANGES);
    Shop.Rows sales = shop.table("sales", SALES);
    shop.deliver(to);
    assertThat(fold(format)).isEmpty();
    List<List<Object>> rows = new ArrayList<>();
    Random random = new Random(3);
    for (int round = 1; round <= 8; round++) {
      for (int change = 0; change < 3 && !rows.isEmpty(); change++) {
        sales.remove(rows.remove(random.nextInt(rows.size())).toArray());
      }
      for (int id = 0; id < 5; id++) {
        rows.add(List.of(id, "item " + round));
        sales.add(id, "item " + round);
      }
      if (round == 4) {
        shop.epoch = "after lost state";
        sales = shop.table("sales", SALES);
        for (List<Object> row : rows) {
          sales.add(row.toArray());
        }
      }
      Commit commit = shop.commit();
      if (round == 7) {
        assertThat(files()).as("One file for each export so far").hasSize(5);
        sales.expireHistory();
      }
      if (round % 3 != 2) {
        shop.delivery(to).run(shop.lake, commit);
        assertThat(fold(format))
            .containsExactlyInAnyOrderElementsOf(
                rows.stream().map(row -> row.get(0) + "|" + row.get(1)).toList());
        assertThat(manifest().get("row_count").asInt()).isEqualTo(rows.size());
      }
      assertThat(shop.delivery(to).differences(shop.lake, commit)).isEmpty();
    }
    assertThat(files()).hasSize(1);
  }

  @Test
  void changesLeaveOutRowsThatWereOnlyWrittenAgain() throws IOException {
    DestinationSpec to = Shop.export(Format.CSV, Mode.CHANGES);
    shop.table("sales", SALES).add(1, "twin").add(1, "twin").add(2, "=b");
    shop.deliver(to);
    shop.table("sales", SALES).add(3, "c").add(1, "twin").add(2, "=b");
    shop.deliver(to);
    shop.table("sales", SALES).add(1, "twin").add(2, "=b").add(3, "c");
    Commit commit = shop.deliver(to);
    assertThat(files()).hasSize(2);
    assertThat(files().get(0)).content(UTF_8).endsWith("insert,1,2,'=b\r\n");
    assertThat(files().get(1)).hasContent("_change,_commit,id,item\ndelete,2,1,twin\ninsert,2,3,c");
    assertThat(shop.delivery(to).differences(shop.lake, commit)).isEmpty();

    Files.writeString(files().get(1), "_change,_commit,id,item\ninsert,2,3,c\n");
    assertThat(shop.delivery(to).differences(shop.lake, commit))
        .containsExactly("mart (files): sales differs at (id = 1, item = twin)");
  }

  @Test
  void changesStartAgainWithOtherColumnsKeyOrFormatAndWhenTheListIsLong() throws IOException {
    DestinationSpec.Files to = Shop.export(Format.JSONL, Mode.CHANGES);
    shop.table("sales", "id INT", "id").add(1);
    shop.deliver(to);
    Shop.Rows sales = shop.table("sales", SALES, "id").add(1, "a");
    shop.deliver(to);
    assertThat(files()).hasSize(1);
    sales.add(2, "b").key = List.of("item");
    shop.deliver(to);
    assertThat(files()).hasSize(1);
    assertThat(manifest().get("key")).hasToString("[\"item\"]");

    to = Shop.export(Format.PARQUET, Mode.CHANGES);
    FilesDestination destination =
        new FilesDestination(
            new Owner("shop", "mart"), folder.getParent().toString(), to, 2, Clock.systemUTC());
    List<Integer> lengths = new ArrayList<>();
    for (int id = 3; id <= 5; id++) {
      sales.add(id, "item " + id);
      destination.deliver(
          shop.lake, shop.commit(), List.of(new FollowedTable(sales.name, sales.key)), line -> {});
      lengths.add(files().size());
    }
    assertThat(lengths).containsExactly(1, 2, 1);
    assertThat(fold(Format.PARQUET)).hasSize(5);
  }

  @Test
  void aFileThatAKillLeftHalfWrittenIsNeverListed() throws IOException {
    DestinationSpec to = Shop.export(Format.CSV, Mode.CHANGES);
    Shop.Rows sales = shop.table("sales", SALES, "id").add(1, "a");
    shop.deliver(to);
    String half = "refinery-2-" + UUID.randomUUID() + ".csv";
    Files.writeString(folder.resolve(half), "_change,_commit,id,item\ninsert,2,2,");
    Files.writeString(folder.resolve(".refinery-manifest"), "{\"files\": [");
    sales.add(2, "b");
    shop.deliver(to);
    assertThat(fold(Format.CSV)).containsExactlyInAnyOrder("1|a", "2|b");
    assertThat(manifest().get("superseded").fieldNames()).toIterable().containsExactly(half);
  }

  @Test
  void aReaderOfTheManifestSeesWholeExportsWhileTheyAreReplaced() throws IOException {
    DestinationSpec to = Shop.export(Format.JSONL, Mode.SNAPSHOT);
    Shop.Rows sales = shop.table("sales", SALES, "id");
    shop.deliver(to);
    CompletableFuture<Void> exports =
        CompletableFuture.runAsync(
            () -> {
              for (int id = 1; id <= 5000; id++) {
                sales.add(id, "a");
                if (id % 1000 == 0) {
                  shop.deliver(to);
                }
              }
            });
    do {
      JsonNode manifest = manifest();
      assertThat(Files.readAllLines(folder.resolve(manifest.get("files").get(0).asText())))
          .hasSize(manifest.get("row_count").asInt());
    } while (!exports.isDone());
    exports.join();
    assertThat(Files.readAllLines(files().get(0))).hasSize(5000);
  }

  @Test
  void jsonLinesAndParquetKeepEveryTypeAndName() throws IOException {
    TimestampData time = TimestampData.fromInstant(Instant.parse("1969-12-31T23:59:59.000001Z"));
    Object[] row = {
      true,
      Long.MIN_VALUE,
      0.1f,
      -0.0,
      Shop.decimal("-12345678901234567890.123456789012345670", 38, 18),
      -1,
      1500,
      time,
      time,
      new byte[] {-5},
      "=é\n",
      new GenericArrayData(new Object[] {GenericRowData.of(Double.NaN), null}),
      new GenericMapData(Map.of(StringData.fromString("k"), new GenericArrayData(new int[] {1})))
    };
    shop.table(
            "sales",
            "a BOOLEAN, b BIGINT, `c %` FLOAT, d DOUBLE, e DECIMAL(38, 18), f DATE, g TIME(3),"
                + " h TIMESTAMP(6), i TIMESTAMP_LTZ(6), j BYTES, `1 k` STRING,"
                + " `l l` ARRAY<ROW<`x-y` DOUBLE>>, m MAP<STRING, ARRAY<INT>>")
        .add(row)
        .add(new Object[row.length]);
    for (Format format : List.of(Format.CSV, Format.PARQUET, Format.JSONL)) {
      for (Mode mode : List.of(Mode.CHANGES, Mode.SNAPSHOT)) {
        DestinationSpec to = Shop.export(format, mode);
        Commit commit = shop.deliver(to);
        assertThat(shop.delivery(to).differences(shop.lake, commit)).isEmpty();
        assertThat(files().get(0)).content(ISO_8859_1).contains("x-y").doesNotContain("_x2");
      }
    }
    assertThat(Files.readAllLines(files().get(0)).get(0))
        .isEqualTo(
            """
            {"a":true,"b":-9223372036854775808,"c %":0.1,"d":-0.0,\
            "e":-12345678901234567890.123456789012345670,"f":"1969-12-31","g":"00:00:01.5",\
            "h":"1969-12-31 23:59:59.000001","i":"1969-12-31T23:59:59.000001Z","j":"+w==",\
            "1 k":"=é\\n","l l":[{"x-y":"NaN"},null],"m":{"k":[1]}}\
            """);
  }

  private List<String> fold(Format format) throws IOException {
    List<String> table = new ArrayList<>();
    for (Path file : files()) {
      for (List<String> change : read(format, file)) {
        String row = change.get(2) + "|" + change.get(3);
        assertThat(change.get(0).equals("insert") ? table.add(row) : table.remove(row)).isTrue();
      }
    }
    return table;
  }

  private static List<List<String>> read(Format format, Path file) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    if (format == Format.CSV) {
      try (CSVParser csv = CSVParser.parse(file, UTF_8, CSVFormat.RFC4180)) {
        csv.stream().skip(1).forEach(row -> rows.add(row.toList()));
      }
    } else if (format == Format.JSONL) {
      for (String line : Files.readAllLines(file)) {
        rows.add(JSON.readTree(line).valueStream().map(JsonNode::asText).toList());
      }
    } else {
      new ParquetFormat(Shop.columns("_change STRING, _commit BIGINT, " + SALES))
          .read(new LocalFileIo().newInputFile(file.toString()), rows::add);
    }
    return rows;
  }

  private JsonNode manifest() throws IOException {
    return JSON.readTree(folder.resolve("manifest.json").toFile());
  }

  private List<Path> files() throws IOException {
    return manifest()
        .get("files")
        .valueStream()
        .map(name -> folder.resolve(name.asText()))
        .toList();
  }
}
