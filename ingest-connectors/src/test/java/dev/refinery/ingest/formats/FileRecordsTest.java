package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expected JSON is written with single quotes, and an unreadable record with a leading "!". */
class FileRecordsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n1,Zoë\n2,\n",
        "\uFEFF id , name\r\n1,\"Zoë\"\r\n\r\n,\r\n2,\"\"",
        "id;name\r1;Zoë\r2;\r",
        "id\tname\t\t\n1\tZoë\t\t\n2\t\n",
        "\"id\"|\"name\"\n1|Zoë\n2|\n",
        "id, name\n1, \"Zoë\"\n2, \n",
        "sep=:\nid:name\n1:Zoë\n2:\n",
        "Staff\nid,name\n1,Zoë\n2,\n",
        "Staff, March\n\nid,name\n1,Zoë\n2,\n",
        "Staff, March\n\nid;name\n1;Zoë\n2;\n",
        "\"All\" staff;;\nAs of today;;\n;;\nid;name;\n1;Zoë;\n2;;\n",
        "\n\nid,,name\n1,,Zoë\n2,,\n"
      })
  void readsTheSameTableHoweverItWasSaved(String csv) throws IOException {
    assertThat(read("a.csv", csv, ""))
        .containsExactly("{'id':'1','name':'Zoë'}", "{'id':'2','name':null}");
  }

  @Test
  void isNotMisledByOtherDelimitersInValues() throws IOException {
    assertThat(read("a.csv", "full name,tags\nx,a;b;c\ny,d;e;f\n", ""))
        .containsExactly("{'full name':'x','tags':'a;b;c'}", "{'full name':'y','tags':'d;e;f'}");
    assertThat(read("a.csv", "item;price, net\na;3,5\n", ""))
        .containsExactly("{'item':'a','price, net':'3,5'}");
    assertThat(read("a.csv", "note\na;b\n\"c,\rd\"\ne\n", ""))
        .containsExactly("{'note':'a;b'}", "{'note':'c,\\rd'}", "{'note':'e'}");
  }

  @Test
  void keepsSpacesThatAreNotTheFilesStyle() throws IOException {
    assertThat(read("a.csv", "a, b\n1, x\n2,y\n", ""))
        .containsExactly("{'a':'1','b':' x'}", "{'a':'2','b':'y'}");
  }

  @Test
  void followsTheSettings() throws IOException {
    assertThat(read("a.txt", "x\"\r\ny\n1;NA\n", "format: csv, skip: 2, header: [a, b], nulls: NA"))
        .containsExactly("{'a':'1','b':null}");
    assertThat(read("a.csv", "a\né\n".getBytes(ISO_8859_1), "encoding: latin1"))
        .containsExactly("{'a':'é'}");
    assertThat(read("a.tsv", "\uFEFFa\tb\n李\t2\n".getBytes(UTF_16LE), ""))
        .containsExactly("{'a':'李','b':'2'}");
  }

  @Test
  void keepsTheTextOfRowsThatDoNotFitTheHeader() throws IOException {
    assertThat(read("a.csv", "a,b\r\n1,2\r\n\"x\r\ny\"\r\n3,4,5\r\na,b\r\n6,7", ""))
        .containsExactly("{'a':'1','b':'2'}", "!'x\r\ny'", "!3,4,5", "!a,b", "{'a':'6','b':'7'}");
    assertThat(read("a.csv", "a,b\nx,y,z\np,q,r\n", "")).containsExactly("!x,y,z", "!p,q,r");
    assertThat(read("a.csv", "name\nLee, Ann\nRoy, Bo\n", ""))
        .containsExactly("!Lee, Ann", "!Roy, Bo");
  }

  @Test
  void aBlockAboveWhatMayBeTheHeaderIsNotGuessedAt() throws IOException {
    String csv = "Report,Sales\nOwner,Ann\n\ndate,amount\n2031-01-01,5\n";
    assertRefused("a.csv", csv, "", "\"skip\" to 0 for a header, or to 3 for a title");
    assertThat(read("a.csv", csv, "skip: 3")).containsExactly("{'date':'2031-01-01','amount':'5'}");
    assertRefused("a.csv", "Report;Sales\nYear;2031\n;\nshop;sum\nx;5\n", "", "or to 3");
    assertRefused("a.csv", "Report,Sales,EUR\n\nshop,2030,2031\nx,5,6\n", "", "or to 2");
    assertRefused("a.csv", "All sales\nBy,Ann\nFor,Bo\n\nshop,sum\nx,5\n", "", "or to 4");
    assertRefused("a.csv", "Report,Sales,\nshop,a,b\nx,5,6\ny,7,8\n", "", "or to 1");
    assertRefused("a.csv", ",2030,,2031,\nshop,a,b,a,b\nx,1,2,3,4\n", "", "or to 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"y,2", "y,", "y,n/a", "y,2000"})
  void anEmptyRowAmongValuesIsNoSignOfAHeader(String row) throws IOException {
    assertThat(read("a.csv", "name,n\nx,1\n\n" + row + "\nz,3\n", ""))
        .hasSize(3)
        .startsWith("{'name':'x','n':'1'}");
  }

  @Test
  void skipsATitleAboveYearsOrDates() throws IOException {
    assertThat(read("a.csv", "Sales by region\n\nRegion,2030,2031\nNorth,1,2\n", ""))
        .containsExactly("{'Region':'North','2030':'1','2031':'2'}");
    assertThat(read("a.csv", "Sales;;\nRegion;01.01.2031;01.02.2031\nNorth;1;2\n", ""))
        .containsExactly("{'Region':'North','01.01.2031':'1','01.02.2031':'2'}");
    assertThat(read("a.csv", "Sales\n\n,2031-01,2031-02\nNorth,1,2\n", ""))
        .containsExactly("{'_field':'North','2031-01':'1','2031-02':'2'}");
    assertThat(read("a.csv", "Born\nAnn,1990\nBo,1991\n", ""))
        .containsExactly("!Ann,1990", "!Bo,1991");
  }

  @Test
  void namesAColumnThatHasOnlyValues() throws IOException {
    assertThat(read("a.csv", ",name,city\n0,Ann,Oslo\n", ""))
        .containsExactly("{'_field':'0','name':'Ann','city':'Oslo'}");
    assertThat(read("a.csv", ",name\nx,Ann\n", "")).containsExactly("{'_field':'x','name':'Ann'}");
    assertThat(read("a.csv", "a,,_Field,\n1,2,3,4\n5,,6,\n7,,8,9,\n", ""))
        .containsExactly(
            "{'a':'1','_field2':'2','_Field':'3','_field3':'4'}",
            "{'a':'5','_Field':'6'}",
            "!7,,8,9,");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Sales,,\nRegion,1,2\nNorth,5,6\n",
        "Report,Staff,\nname,city,land\nAnn,Oslo,NO\n",
        "a,b,\n1,2\n3,4,5\n"
      })
  void gapsThatMayNotBeColumnsGetNoName(String csv) throws IOException {
    List<FileRecord> records =
        ReadFile.of(Files.writeString(folder.resolve("a.csv"), csv), "").records();
    assertThat(records.get(records.size() - 1).unreadable()).contains("no name", "set \"skip\"");
  }

  @Test
  void refusesWhatCannotBeSplitIntoRecords() {
    assertRefused("a.csv", "a,b\n1,2\n3,\"x\n4,y\n", "", "line 3 has a quote");
    assertRefused("a.csv", "a,b\n1,\"" + "x".repeat(9 << 20), "", "limit of 8 MB");
    assertRefused("a.csv", "a,b,a\n1,2,3\n", "", "\"a\" twice");
    assertRefused("a.csv", "a;b,c\n1;2,3\n", "", "set \"delimiter\"");
    assertRefused("a.dat", "a\n", "", "set \"format\"");
    assertRefused("a.json", "[{\"a\": 1},\n{\"a\": ", "", "not valid JSON at line 2");
    assertRefused("a.json", "{\"items\": []}", "records: item", "Did you mean \"items\"?");
    assertRefused("a.jsonl", "x".repeat(9 << 20), "", "line 1 is over");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.jsonl", "a.json"})
  void landsLinesAsTheyAre(String name) throws IOException {
    assertThat(read(name, "\uFEFF{\"a\":  1.50} \r\n\r\n{\"a\":\n{\"a\":\"é\"}", ""))
        .containsExactly("{'a':  1.50} ", "{'a':", "{'a':'é'}");
  }

  @Test
  void landsDocumentsAsTheyAreSpelt() throws IOException {
    assertThat(read("a.json", "{\n \"a\": 1E2\n}{\"a\":-0.10}", ""))
        .containsExactly("{\n 'a': 1E2\n}", "{'a':-0.10}");
    assertThat(read("a.json", "[{}, 7, \"x\", null, [1]]", ""))
        .containsExactly("{}", "!7", "!'x'", "!null", "![1]");
    assertThat(read("a.json", "{\"x\":[{}],\"d\":{\"n\":1,\"r\":[{\"a\":1}]}}", "records: d.r"))
        .containsExactly("{'a':1}");
  }

  @Test
  void cutsRecordsExactlyAcrossBuffersOfAZippedFile() throws IOException {
    Random random = new Random(7);
    List<String> records = new ArrayList<>();
    for (int index = 0; index < 5000; index++) {
      records.add("{'n': " + index + ", 's':'" + "é😀".repeat(random.nextInt(40)) + "'}");
    }
    Path file = folder.resolve("a.json.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(("[" + String.join(",\r\n ", records) + "]").replace('\'', '"').getBytes(UTF_8));
    }

    assertThat(read("a.json.gz", Files.readAllBytes(file), "")).isEqualTo(records);
  }

  private void assertRefused(String name, String text, String settings, String reason) {
    assertThatThrownBy(() -> read(name, text, settings))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(reason);
  }

  private List<String> read(String name, String text, String settings) throws IOException {
    return read(name, text.getBytes(UTF_8), settings);
  }

  private List<String> read(String name, byte[] content, String settings) throws IOException {
    return ReadFile.of(Files.write(folder.resolve(name), content), settings).values();
  }
}
