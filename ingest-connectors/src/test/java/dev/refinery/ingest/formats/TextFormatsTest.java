package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextFormatsTest {
  @TempDir Path folder;

  @Test
  void xmlAttributesAndElementsAreFields() throws IOException {
    String xml =
        """
        <shop xmlns="urn:shop" xmlns:dc="urn:dc" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
          <item id="1"><id>a</id><tag>x</tag><price unit="kg">2</price><tag><![CDATA[<y>]]></tag></item>
          <list><item><price>3</price><dc:note>
            Very <b>big</b> &amp; red
          </dc:note><tag xsi:nil="true"/></item></list>
        </shop>
        """;
    assertThat(read("a.xml", xml, "records: item").values())
        .containsExactly(
            "{'id_attribute':'1','id':'a','tag':['x','<y>'],'price':{'unit':'kg','_text':'2'}}",
            "{'price':{'_text':'3'},'dc_note':{'b':'big','_text':'Very big & red'},'tag':null}");
    assertThat(read("a.xml", "<a n='NA'> x </a>", "nulls: NA").values())
        .containsExactly("{'n':null,'_text':' x '}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "ISO-8859-1", "windows-1252"})
  void xmlNamesItsOwnEncoding(String encoding) throws IOException {
    byte[] xml = ("<?xml version='1.0' encoding='" + encoding + "'?><a b='é'/>").getBytes(encoding);
    assertThat(read("a.xml.gz", zipped(xml), "").values()).containsExactly("{'b':'é'}");
  }

  @Test
  void noEntityOfADtdIsExpanded() throws IOException {
    URI other = Files.writeString(folder.resolve("other.txt"), "text").toUri();
    URI dtd =
        Files.writeString(folder.resolve("a.dtd"), "<!ENTITY e 'text'><!ATTLIST a c CDATA 'd'>")
            .toUri();
    for (String doctype :
        List.of(
            "[<!ENTITY e SYSTEM '" + other + "'>]",
            "[<!ENTITY e 'text'>]",
            "SYSTEM '" + dtd + "'")) {
      assertRefused("a.xml", "<!DOCTYPE a " + doctype + "><a>&e;</a>", "", "No DTD is read");
      assertRefused("a.xml", "<!DOCTYPE a " + doctype + "><a b='&e;'/>", "", "No DTD is read");
      assertThat(read("a.xml", "<!DOCTYPE a " + doctype + "><a b='1'/>", "").values())
          .containsExactly("{'b':'1'}");
    }
  }

  @Test
  void xmlWithoutItsRecordsIsRefusedUnlessTheirListIsEmpty() throws IOException {
    assertThat(read("a.xml", "<shop><at>1</at><items/></shop>", "records: item").values())
        .isEmpty();
    assertThat(read("a.xml", "<shop/>", "records: item").values()).isEmpty();
    assertRefused(
        "a.xml", "<shop><Part><itemNote/></Part></shop>", "records: item", "no element \"item\"");
    assertThat(read("a.xml", "<shop><Item a='1'/><item a='2'/></shop>", "records: item").values())
        .containsExactly("{'a':'1'}", "{'a':'2'}");
    assertRefused(
        "a.xml",
        "<a>x".repeat(199) + "y".repeat(7 << 20) + "</a>".repeat(199),
        "",
        "row 1 is over");
    assertRefused("a.xml", "<a>\n<b></a>", "", "not valid XML at line 2");
    assertRefused("a.xml", "<a>".repeat(5000), "", "Depth limit");
    assertRefused(
        "a.xml", "<a>" + "<b>1</b>".repeat(2 << 20) + "</a>", "", "name theirs in \"records\"");
    assertThatThrownBy(() -> read("a.xml", "<a>é</a>".getBytes(ISO_8859_1), ""))
        .isInstanceOf(CharacterCodingException.class);
  }

  @Test
  void everyLineIsARowOfText() throws IOException {
    ReadFile log = read("a.log.gz", zipped("2031-03-04\r\n\n a\\é\t".getBytes(UTF_8)), "");
    assertThat(log.values())
        .containsExactly("{'line':'2031-03-04'}", "{'line':''}", "{'line':' a\\\\é\\t'}");
    assertThat(log.types()).isEqualTo("{'line':'string'}");
  }

  @Test
  void aDumpIsReplayedByteForByte() throws IOException {
    String dump =
        """
        {"offset":5,"headers":["h","1","h",null],"key":"\\u0000\u00ff\\u00e9","payload":"{\\"a\\": 1}"}
        {"key":"7","payload":null,"headers":{"refinery.file":"other.csv","refinery.row":"99"}}
        {"key":null,"payload":{"a": [1.50]}}
        {"key":"7","payload":null,"payload_error":"unknown schema"}
        {"key":"7"}
        """;
    ReadFile read = read("a.jsonl", dump.getBytes(ISO_8859_1), "format: kcat");

    assertThat(read.values().subList(0, 3)).containsExactly("{'a': 1}", "null", "{'a': [1.50]}");
    assertThat(read.values().subList(3, 5)).allMatch(value -> value.startsWith("!"));
    assertThat(read.records().get(0).key()).containsExactly(0, 0xff, 0xc3, 0xa9);
    assertThat(read.records().get(0).headers())
        .containsExactly(new RecordHeader("h", new byte[] {'1'}), new RecordHeader("h", null));
    assertThat(read.records().get(1).landing("a.jsonl", 2))
        .isEqualTo(new LandingHeaders("a.jsonl", 2L, Encoding.JSON, null));
  }

  @Test
  void unitsAndTotalsAreLeftOutOnlyWhereTheyAreCertain() throws IOException {
    ReadFile report = read("a.csv", "item;kg\n;(kg)\na;1.000,5\nb;2,25\nTotal;1.002,8\n", "");
    assertThat(report.values())
        .containsExactly(
            "~{'item':null,'kg':'(kg)'}",
            "{'item':'a','kg':'1.000,5'}",
            "{'item':'b','kg':'2,25'}",
            "~{'item':'Total','kg':'1.002,8'}");
    assertThat(report.remarks()).hasSize(2);

    assertThat(read("a.csv", "n,price\n-,$\n1,2\n", "").values())
        .containsExactly("~{'n':'-','price':'$'}", "{'n':'1','price':'2'}");

    ReadFile firms = read("a.csv", "firm,wells\nEni,2\nBP,3\nTotal,7\n", "");
    assertAllAreData(firms, 3);
    assertThat(firms.remarks()).singleElement().asString().contains("was kept");
    assertAllAreData(read("a.csv", "id,size\n,m\n2,l\n", ""), 2);
    assertAllAreData(read("a.csv", "id,size\n,n/a\n2,3\n", ""), 2);
  }

  @Test
  void rowsThatCouldBeDataAreKept() throws IOException {
    assertAllAreData(read("a.csv", "seat\nA\n12\n", ""), 2);
    assertAllAreData(read("a.csv", "name,qty\n(unknown),(none)\nAnn,5\n", ""), 2);
    assertAllAreData(read("a.csv", "metric,value\nnet,100\ntax,20\ntotal,120\n", ""), 3);

    assertAllAreData(read("a.csv", "firm,spills\nEni,0\nBP,0\nTotal,0\n", ""), 3);
    assertAllAreData(read("a.csv", "firm,wells\nTotal,2\nBP,3\nTotal,5\n", ""), 3);
    String rows = ",kg\na,1\nb,2\nTotal,3\n";
    assertThat(read("a.csv", "item,n\n" + rows, "").remarks())
        .satisfiesExactly(
            units -> assertThat(units).contains("\",kg\"", "skip: 0"),
            totals -> assertThat(totals).contains("\"Total,3\"", "skip: 0"));
    assertAllAreData(read("a.csv", "item,n\n" + rows, "skip: 0"), 4);
    assertAllAreData(read("a.csv", rows, "header: [item, n]"), 4);
  }

  private static void assertAllAreData(ReadFile read, int rows) {
    assertThat(read.values()).hasSize(rows).allMatch(value -> value.startsWith("{"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a.csv   | `name\nZoë €` | {'name':'Zoë €'}
          a.jsonl | {"name":"Zoë €"} | {'name':'Zoë €'}
          a.json  | [{"name":"Zoë €"}] | {'name':'Zoë €'}
          a.xml   | <a name="Zoë €"/> | {'name':'Zoë €'}
          a.log   | Zoë € | {'line':'Zoë €'}
          """)
  void aFileIsReadInTheSetEncodingUnlessItHasAByteOrderMark(String name, String text, String row)
      throws IOException {
    String windows = "encoding: windows-1252";
    String ascii = text.replace("ë €", "e");
    assertThat(read(name, text.getBytes("windows-1252"), windows).values()).containsExactly(row);
    assertThat(read(name, "\uFEFF" + text, windows).values()).containsExactly(row);
    assertThat(read(name, ascii, windows).values()).containsExactly(row.replace("ë €", "e"));
    assertThat(read(name, ascii.getBytes(UTF_16LE), "encoding: utf-16le").values())
        .containsExactly(row.replace("ë €", "e"));
  }

  @Test
  void anXmlFileRemembersTheShapesOfOnlySoManyNamesAtAllDepths() throws IOException {
    String many = IntStream.range(0, 100).mapToObj("<b%d/>"::formatted).collect(joining());
    String xml =
        IntStream.range(0, 100)
            .mapToObj(i -> "<r><a%d>%s</a%1$d></r>".formatted(i, many))
            .collect(
                joining(
                    "",
                    "<l><r><early u='1'/></r>",
                    "<r><late u='1'/></r><r><early>2</early><late>2</late></r></l>"));

    assertThat(read("a.xml", xml, "records: r").values())
        .endsWith("{'late':{'u':'1'}}", "{'early':{'_text':'2'},'late':'2'}");
  }

  @Test
  void aTitleAboveOneTextColumnIsNotGuessedAt() throws IOException {
    String csv = "Staff list\n\nname\nAnn\n";
    assertRefused("a.csv", csv, "", "to 0 for a header, or to 2 for a title");
    assertRefused("a.csv", "# Source: x\nAs of: today\nname\nAnn\n", "", "or to 2 for a title");
    assertThat(read("a.csv", "name\n \n\" \"\n", "").values()).containsExactly("{'name':' '}");
    assertThat(read("a.csv", csv, "skip: 2").values()).containsExactly("{'name':'Ann'}");
    assertAllAreData(read("a.csv", csv, "skip: 0"), 2);
  }

  private void assertRefused(String name, String text, String settings, String reason) {
    assertThatThrownBy(() -> read(name, text, settings))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(reason);
  }

  private ReadFile read(String name, String text, String settings) throws IOException {
    return read(name, text.getBytes(UTF_8), settings);
  }

  private ReadFile read(String name, byte[] content, String settings) throws IOException {
    return ReadFile.of(Files.write(folder.resolve(name), content), settings);
  }

  private static byte[] zipped(byte[] content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(content);
    }
    return bytes.toByteArray();
  }
}
