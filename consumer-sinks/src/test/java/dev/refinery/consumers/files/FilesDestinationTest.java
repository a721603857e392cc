package dev.refinery.consumers.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.refinery.consumers.Shop;
import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.destination.Owner;
import dev.refinery.lake.Commit;
import dev.refinery.model.DestinationSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesDestinationTest {
  private static final DestinationSpec.Files EXPORT = Shop.CSV;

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

  @Test
  void escapesFormulasInTextAndHeadersUnlessToldNotTo() throws IOException {
    shop.table("sales", "n INT, `=t` STRING")
        .add(-5, "=1+1")
        .add(null, "")
        .add(1, null)
        .add(2, " @é,\"\n");
    assertThat(differences(shop.deliver(EXPORT))).isEmpty();
    assertThat(current())
        .content(UTF_8)
        .isEqualTo("n,'=t\r\n-5,'=1+1\r\n,\"\"\r\n1,\r\n2,\"' @é,\"\"\n\"\r\n");
    assertThat(manifest().get("row_count").asLong()).isEqualTo(4);
    shop.deliver(new DestinationSpec.Files("export", EXPORT.format(), EXPORT.mode(), false));
    assertThat(current()).content(UTF_8).startsWith("n,=t\r\n-5,=1+1\r\n");
  }

  @Test
  void writesAHeaderForNoRowsAndABlankLineForALoneNull() throws IOException {
    Shop.Rows sales = shop.table("sales", "item STRING");
    assertThat(differences(shop.deliver(EXPORT))).isEmpty();
    assertThat(current()).content(UTF_8).isEqualTo("item\r\n");
    sales.add("").add((Object) null);
    Commit commit = shop.deliver(EXPORT);
    assertThat(current()).content(UTF_8).isEqualTo("item\r\n\"\"\r\n\r\n");
    assertThat(differences(commit)).isEmpty();
    Files.writeString(current(), "item\r\n\"\"\r\n");
    assertThat(differences(commit)).containsExactly("mart (files): sales differs at (item = NULL)");
  }

  @Test
  void exportsOnlyWhatChangedOrIsMissingAndNeverGoesBack() throws IOException {
    Shop.Rows sales = shop.table("sales", "id INT", "id").add(1);
    Commit first = shop.deliver(EXPORT);
    Path file = current();
    Commit second = shop.deliver(EXPORT);
    assertThat(current()).isEqualTo(file);
    Files.delete(file);
    assertThat(differences(second)).singleElement().asString().contains("sales lacks the file");
    shop.deliver(EXPORT);
    assertThat(current()).hasContent("id\n1");
    sales.remove(1).add(2);
    shop.deliver(EXPORT);
    shop.delivery(EXPORT).run(shop.lake, first);
    assertThat(current()).hasContent("id\n2");
  }

  @Test
  void keepsReplacedFilesForReadersAndOthersFilesForEver() throws IOException {
    Shop.Rows sales = shop.table("sales", "id INT", "id");
    Path first = exportAt(0, sales.add(1));
    Path foreign = Files.writeString(folder.resolve("refinery-notes.csv"), "mine");
    Path second = exportAt(60, sales.add(2));
    Path third = exportAt(61, sales.add(3));
    assertThat(first).exists();
    exportAt(120, sales.add(4));
    assertThat(List.of(first, second, third, foreign))
        .map(file -> Files.exists(file))
        .containsExactly(false, false, true, true);
  }

  @Test
  void refusesAManifestThatIsNotItsOwn() throws IOException {
    shop.table("sales", "id INT", "id").add(1);
    Commit commit = shop.deliver(EXPORT);
    assertThatThrownBy(() -> shop.delivery("other", "mart", EXPORT).run(shop.lake, commit))
        .hasMessageContaining("belongs to consumer \"mart\" of project \"shop\"");
    Files.writeString(folder.resolve("manifest.json"), "{\"files\": []}");
    assertThatThrownBy(() -> shop.deliver(EXPORT))
        .hasMessageContaining("was not written by Refinery");
    assertThat(folder.resolve("manifest.json")).hasContent("{\"files\": []}");
  }

  @Test
  void takesAManifestWithoutAFormatForACsvSnapshot() throws IOException {
    Shop.Rows sales = shop.table("sales", "id INT", "id").add(1);
    Commit commit = shop.deliver(EXPORT);
    Files.writeString(
        folder.resolve("manifest.json"),
        ((ObjectNode) manifest()).remove(List.of("format", "mode", "key")).toString());
    assertThat(differences(commit)).isEmpty();
    sales.add(2);
    shop.deliver(EXPORT);
    assertThat(Files.readAllLines(current()))
        .startsWith("id")
        .containsExactlyInAnyOrder("id", "1", "2");
  }

  @Test
  void namesWhatWasTamperedWith() throws IOException {
    shop.table("sales", "item STRING, id INT", "id").add("a", 1).add(null, 2);
    Commit commit = shop.deliver(EXPORT);
    Map.of(
            "item,id\n,2\na,1\na,1\n", "sales differs at (id = 1)",
            "item,id\na,1\n\"\",2\n", "sales differs at (id = 2)",
            "item,id\na,1\n,2\nshort\n", "sales differs at (id = NULL)",
            "item,ID\na,1\n,2\n", "sales cannot be read: the header",
            "item,id\n\"a,1\n", "sales cannot be read")
        .forEach(
            (content, line) -> {
              try {
                Files.writeString(current(), content);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
              assertThat(differences(commit))
                  .singleElement()
                  .asString()
                  .startsWith("mart (files): " + line);
            });
  }

  private Path exportAt(int minute, Shop.Rows table) throws IOException {
    Clock clock = Clock.fixed(Instant.EPOCH.plus(Duration.ofMinutes(minute)), ZoneOffset.UTC);
    new FilesDestination(new Owner("shop", "mart"), folder.getParent().toString(), EXPORT, 1, clock)
        .deliver(
            shop.lake,
            shop.commit(),
            List.of(new FollowedTable(table.name, table.key)),
            line -> {});
    return current();
  }

  private List<String> differences(Commit commit) {
    return shop.delivery(EXPORT).differences(shop.lake, commit);
  }

  private JsonNode manifest() throws IOException {
    return new ObjectMapper().readTree(folder.resolve("manifest.json").toFile());
  }

  private Path current() throws IOException {
    return folder.resolve(manifest().get("files").get(0).asText());
  }
}
