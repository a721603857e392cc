package dev.refinery.schemas.decode;

import static dev.refinery.schemas.TestSource.bytes;
import static dev.refinery.schemas.TestSource.keyless;
import static dev.refinery.schemas.TestSource.pin;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.PinnedType.Simple;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.decode.json.DeclaredTypes;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Content;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeclaredTypesTest {
  @Test
  void textIsBase64OnlyUnderAPin() {
    TestSource source = keyless().declaring("v BYTES").run("{}").declaring(null);
    assertThat(source.decode("{'v':'Oslo'}")).startsWith("misfit").endsWith("{v: string}");
    assertThat(keyless(pin("v", Simple.BYTES)).run("{}").decode("{'v':'AP8='}"))
        .isEqualTo("([0, -1])");
  }

  @Test
  void everyTypeKeepsItsDeclarationAndItsValue() {
    TestSource source =
        keyless()
            .declaring(
                "i SMALLINT, l BIGINT, f FLOAT, d DOUBLE, n DECIMAL(5,2), s STRING, b BYTES, t"
                    + " TIME(3), ts TIMESTAMP(9), z TIMESTAMP_LTZ(3), m MAP<INT, ARRAY<DATE>>");
    String record =
        "{'i':1,'l':2,'f':0.1,'d':'-Infinity','n':1.5,'s':'2031-03-04','b':'AP8=','t':'00:00:01.250','ts':'2031-03-04T05:06','z':'2031-03-04T05:06:07+02:00','m':{'7':['2031-03-04',null]}}";

    assertThat(source.decode(record)).startsWith("outgrown");
    assertThat(source.run(record).schema())
        .isEqualTo(
            "(i int, l bigint, f float, d double, n decimal(5,2), s string, b bytes, t time, ts"
                + " timestamp, z instant, m {int: [date]})");
    assertThat(source.decode(record))
        .isEqualTo(
            "(1, 2, 0.1, -Infinity, 1.50, 2031-03-04, [0, -1], 1250, 2031-03-04T05:06,"
                + " 2031-03-04T03:06:07, {7=[2031-03-04, null]})");
  }

  @Test
  void aDeclaredColumnExistsWithoutAValue() {
    TestSource source =
        keyless().declaring("a ROW<b ARRAY<INT>>, m MAP<STRING, BOOLEAN>, n NULL, e ARRAY<NULL>");
    assertThat(source.run("{'extra':'2031-03-04'}").schema())
        .isEqualTo("(a (b [int]), m {string: boolean}, e [string], extra date)");
    assertThat(source.declaring("late INT").decode("{}"))
        .isEqualTo("outgrown: field late has no column yet");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INT          | BIGINT        | bigint
          BIGINT       | INT           | bigint
          FLOAT        | DOUBLE        | double
          INT          | FLOAT         | double
          DECIMAL(5,2) | DECIMAL(6,4)  | decimal(7,4)
          INT          | DECIMAL(5,2)  | decimal(12,2)
          BIGINT       | DECIMAL(38,0) | decimal(38,0)
          """)
  void numbersWidenInOneRunOrOverTwo(String first, String second, String column) {
    TestSource source = keyless().declaring("v ARRAY<" + first + ">").run("{}");
    assertThat(source.declaring("v ARRAY<" + second + ">").run("{}").schema())
        .isEqualTo("(v [" + column + "])");

    Iterator<String> types = List.of(first, second).iterator();
    SchemaInference inference =
        new SchemaInference(
            source.source,
            new RowType(List.of()),
            Traits.NONE,
            (key, value, landing) ->
                new Content.Row(
                    Document.of(value, TestSource.row("v ARRAY<" + types.next() + ">"))));
    inference.observe(null, bytes("{}"), new LandingHeaders(null, null, Encoding.JSON, null));
    inference.observe(null, bytes("{}"), new LandingHeaders(null, null, Encoding.JSON, null));
    assertThat(inference.columns()).isEqualTo(source.columns);
  }

  @Test
  void aFloatWidensToItsExactValue() {
    TestSource source = keyless().declaring("v DOUBLE").run("{}").declaring("v FLOAT");
    assertThat(source.decode("{'v':0.1}")).isEqualTo("(" + (double) 0.1f + ")");
    assertThat(source.decode("{'v':'NaN'}")).isEqualTo("(NaN)");
    assertThat(source.decode("{'v':1e99}")).startsWith("misfit");
  }

  @Test
  void valuesWithoutADeclarationWidenADeclaredColumn() {
    assertThat(intThen("7")).isEqualTo("(v int)");
    assertThat(intThen("3000000000")).isEqualTo("(v bigint)");
    assertThat(intThen("0.5")).isEqualTo("(v double)");
  }

  @Test
  void aConflictIsARejectThatNamesBothTypes() {
    TestSource source =
        keyless().declaring("v DATE").run("{}").declaring("v STRING").run("{'v':'2031-03-04'}");
    assertThat(source.decode("{'v':null}")).isEqualTo("(null)");
    assertThat(source.decode("{'v':'2031-03-04'}"))
        .contains("misfit", "column v (date)", "declared type is string");
    assertThat(
            keyless().run("{'v':{'a':1}}").declaring("v MAP<STRING, INT>").decode("{'v':{'b':1}}"))
        .startsWith("misfit");
  }

  @ParameterizedTest
  @CsvSource({"TIMESTAMP_LTZ(6), +52951-07-27T10:00:00Z", "TIME(6), 05:06:07.123456"})
  void whatIsTooFineOrTooFarIsTextAtFirstAndARejectLater(String type, String value) {
    String record = "{'v':'" + value + "'}";
    assertThat(keyless().declaring("v " + type).run(record).decode(record))
        .isEqualTo("(" + value + ")");
    assertThat(keyless().declaring("v " + type).run("{}").run(record).decode(record))
        .startsWith("misfit")
        .endsWith("{v: string}");
  }

  @Test
  void nanosecondsAreCutButInAKey() {
    String record = "{'k':'2031-03-04T05:06:07.123456789','v':'2031-03-04T05:06:07.123456789'}";

    assertThat(
            TestSource.keyedBy("k")
                .declaring("k TIMESTAMP(9), v TIMESTAMP(9)")
                .run(record)
                .decode(record))
        .isEqualTo("(2031-03-04T05:06:07.123456789, 2031-03-04T05:06:07.123456)");
  }

  @Test
  void pinsOverride() {
    TestSource source =
        keyless(
                pin("s", Simple.DATE),
                pin("b", Simple.STRING),
                pin("n", Simple.INT),
                pin("r", Simple.JSON))
            .declaring("s STRING, b BYTES, n BIGINT, r ROW<x INT>")
            .run("{}");
    assertThat(source.decode("{'s':'2031-03-04','b':'w6k=','n':3,'r':{'x':1}}"))
        .isEqualTo("(2031-03-04, é, 3, {\"x\":1})");
    assertThat(source.decode("{'b':'/w=='}")).startsWith("misfit").endsWith("{b: bytes}");
    assertThat(source.decode("{'n':3000000000}")).startsWith("misfit").endsWith("{n: bigint}");
  }

  @Test
  void aDeclarationIsHeldToTheLimitOfDepth() {
    assertThat(
            keyless().declaring("v " + "ARRAY<".repeat(32) + "INT" + ">".repeat(32)).decode("{}"))
        .startsWith("too_large");
  }

  @Test
  void aFilesTypesTravelInAHeader() throws Exception {
    RowType types = TestSource.row("a ARRAY<ROW<`b c` DECIMAL(9,2)>>, m MAP<INT, TIME>, n NULL");
    LandingHeaders landing =
        new LandingHeaders("f", 1L, Encoding.JSON, null, DeclaredTypes.header(types));
    assertThat(new DeclaredTypes().read(LandingHeaders.from(landing.headers()::get).types()))
        .isEqualTo(types);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "[]",
        "{'a':[]}",
        "{'a':'map'}",
        "{'a':'decimal(99,1)'}",
        "{'a':[['int'],'int']}",
        "{'a':'int','a':'int'}",
        "{'a':1}"
      })
  void aHeaderThatMakesNoSenseIsAReject(String header) {
    TestSource source = keyless();
    LandingHeaders landing =
        new LandingHeaders("f", 1L, Encoding.JSON, null, ByteBuffer.wrap(bytes(header)));
    assertThat(source.decoder().decode(null, bytes("{}"), landing))
        .isInstanceOf(Decoded.Rejected.class);
  }

  private static String intThen(String value) {
    return keyless()
        .declaring("v INT")
        .run("{}")
        .declaring(null)
        .run("{'v':" + value + "}")
        .schema();
  }
}
