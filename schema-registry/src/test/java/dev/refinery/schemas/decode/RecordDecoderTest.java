package dev.refinery.schemas.decode;

import static dev.refinery.schemas.TestSource.bytes;
import static dev.refinery.schemas.TestSource.keyedBy;
import static dev.refinery.schemas.TestSource.keyless;
import static dev.refinery.schemas.TestSource.required;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.PinnedType;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.fields.FieldPath;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordDecoderTest {
  @Test
  void aMisfitNamesValueColumnTypeAndPin() {
    TestSource source = keyless().in(Encoding.TEXT).run("{'invoice':'536365'}");
    assertThat(source.decode("{'new':'1','invoice':'C536379'}"))
        .isEqualTo(
            "misfit: \"C536379\" does not fit column invoice (bigint). To admit it, pin the column:"
                + " columns: {invoice: string}");
    assertThat(source.decode("{'invoice':'" + "x".repeat(9999) + "'}")).hasSizeLessThan(200);
  }

  @Test
  void aNumberInAnotherSpellingIsAdvisedItsPatternExceptInTheStoredMessage() {
    TestSource source = keyless(TestSource.pin("sum", PinnedType.Simple.DOUBLE, "1.234,5")).run();
    String record = "{'sum':'1,315.67'}";
    assertThat(
            new SchemaInference(source.source, source.columns)
                .check(null, bytes(record), TestSource.landing(Encoding.JSON, null))
                .orElseThrow()
                .message())
        .endsWith("give its pin the pattern \"1,234.5\"");
    assertThat(source.decode(record)).endsWith("pin the column: columns: {sum: string}");
  }

  @Test
  void adviceOnADateTellsAnImpossibleDayFromAnotherSpelling() {
    TestSource source = keyless(TestSource.pin("sold", PinnedType.Simple.DATE, "d/M/yyyy")).run();
    SchemaInference inference = new SchemaInference(source.source, source.columns);
    assertThat(
            Stream.of("31/11/2031", "03.11.2031")
                .map(
                    day ->
                        inference
                            .check(
                                null,
                                bytes("{'sold':'" + day + "'}"),
                                TestSource.landing(Encoding.JSON, null))
                            .orElseThrow()
                            .message()))
        .satisfiesExactly(
            impossible -> assertThat(impossible).contains("there is no such day"),
            other -> assertThat(other).contains("pattern: [d.M.yyyy]}}, or with M.d.yyyy."));
  }

  @Test
  void aDateInAnotherSpellingIsAdvisedAPatternExceptInTheStoredMessage() {
    TestSource source = keyless(TestSource.pin("sold", PinnedType.Simple.DATE, "d/M/yyyy")).run();
    String record = "{'sold':'4 Mar 2031'}";
    String cause =
        "\"4 Mar 2031\" does not fit column sold (date): it is neither ISO 8601 nor in a pinned"
            + " `pattern`. To admit it, ";

    assertThat(
            new SchemaInference(source.source, source.columns)
                .check(null, bytes(record), TestSource.landing(Encoding.JSON, null))
                .orElseThrow()
                .message())
        .startsWith(cause + "add its spelling")
        .contains("{sold: {type: date, pattern: [\"d MMM yyyy\"]}}");
    assertThat(source.decode(record))
        .isEqualTo("misfit: " + cause + "pin the column: columns: {sold: string}");
    assertThat(
            keyless(TestSource.pin("sold", PinnedType.Simple.DATE, "d/M/yyyy", "d MMM yyyy"))
                .run()
                .decode(record))
        .doesNotContain("misfit");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "5",
        "[{}]",
        "{'v':",
        "{'v':1]",
        "{'v':[1",
        "{'v':1}{}",
        "{'v':1}x",
        "{'v':NaN}",
        "{'v':'\\ud800'}",
        "{'\\udc00':1}"
      })
  void malformedRecordsAreRejectedInPlainWords(String record) {
    assertThat(keyless().decode(record)).startsWith("malformed").doesNotContain("`", "Source:");
  }

  @Test
  void onlyUtf8IsRead() {
    byte[] overlongSlash = "{\"v\":\"\u00c0\u00af\"}".getBytes(ISO_8859_1);
    assertThat(keyless().decode(null, overlongSlash))
        .isEqualTo("malformed: not valid UTF-8 at byte 7");
    assertThat(keyless().decode(null, "{}".getBytes(UTF_16LE))).startsWith("malformed");
  }

  @Test
  void sizeAndDepthAreLimited() {
    assertThat(keyless().decode("{'v':" + "[".repeat(31) + "]".repeat(31) + "}")).isEqualTo("()");
    assertThat(keyless().decode("{'v':" + "[".repeat(32) + "]".repeat(32) + "}"))
        .startsWith("too_large");
    assertThat(keyless().decode("{}" + " ".repeat(Document.MAX_BYTES))).startsWith("too_large");
  }

  @Test
  void aNameMayAppearOncePerObject() {
    assertThat(keyless().decode("{'v':null,'V':1}")).startsWith("duplicate_field");
    assertThat(keyless().run("{'v':[{'a':1}]}").decode("{'v':[{'a':1},{'A':2}]}"))
        .isEqualTo("([(1), (2)])");
  }

  @Test
  void keysAndRequiredFieldsAreCheckedBeforeTheyHaveColumns() {
    TestSource source = keyedBy("id", required("lines.sku"));
    assertThat(source.decode("{'id':1,'lines':[{'sku':1}]}")).startsWith("outgrown");
    assertThat(source.decode("{'id':null,'lines':[]}")).startsWith("null_key");
    assertThat(source.decode("{'id':[1],'lines':[]}")).startsWith("misfit");
    assertThat(source.decode("{'id':1,'seq':{},'lines':[]}")).startsWith("misfit");
    assertThat(source.decode("{'id':1,'lines':[{'sku':1},{}]}")).startsWith("required");
    assertThat(source.decode("{'id':1}")).startsWith("required");
    assertThat(keyedBy("a.id").decode("{'a':[{'id':1}]}")).startsWith("null_key");
  }

  @Test
  void aTombstoneTakesItsKeyFromKafka() {
    TestSource source = keyedBy("id", required("v")).run("{'v':1,'id':'a'}");
    assertThat(source.delete("{'ID':'b','v':'ignored'}")).isEqualTo("delete (null, b)");
    assertThat(source.delete("'b'")).isEqualTo("delete (null, b)");
    assertThat(source.delete("007")).isEqualTo("delete (null, 007)");
    assertThat(source.delete("{A-1}")).isEqualTo("delete (null, {A-1})");
    assertThat(source.delete("null")).startsWith("null_key");
    assertThat(source.delete(null)).startsWith("null_key");
    assertThat(source.delete("'b' 1")).startsWith("malformed");
    assertThat(source.delete("'b")).startsWith("malformed");
    assertThat(source.decode(new byte[] {0, 0, 0, 7}, null)).startsWith("tombstone");
    assertThat(keyless().delete("7")).startsWith("tombstone");
    assertThat(keyedBy("a,b").delete("7")).startsWith("tombstone");
  }

  @Test
  void aTombstoneCanBeTheFirstToGiveAKeyItsType() {
    TestSource source = keyedBy("order.id");
    assertThat(source.delete("7")).startsWith("outgrown");
    assertThat(source.runDelete("7").schema()).isEqualTo("(order (id bigint))");
    assertThat(source.delete("7")).isEqualTo("delete ((7))");
  }

  @Test
  void aKeyStaysWithTheColumnThatFirstHadItsName() {
    TestSource source = keyedBy("a.b").run("{'a':{'b':1}}").run("{'a':{'b':1},'a.b':2}");
    assertThat(source.delete("7")).isEqualTo("delete ((7), null)");
  }

  @Test
  void headersCarryTheLanding() {
    LandingHeaders landing =
        new LandingHeaders("data/Zoë.csv", 3L, Encoding.TEXT_DECIMAL_COMMA, "open quote");
    assertThat(LandingHeaders.from(landing.headers()::get)).isEqualTo(landing);
    assertThat(new LandingHeaders(null, null, Encoding.JSON, null).headers()).isEmpty();
    assertThat(LandingHeaders.from(name -> bytes("?")))
        .isEqualTo(
            new LandingHeaders(
                "?", null, Encoding.JSON, "?", ByteBuffer.wrap(bytes("?")), true, "?", true, null));
    TestSource source = keyless();
    assertThat(source.decoder().decode(null, null, landing))
        .isEqualTo(new Decoded.Rejected("malformed", "open quote"));
  }

  @Test
  void aFieldPathReadsThroughStructs() throws Exception {
    RowType columns = keyless().run("{'x.y':1,'a':{'n':'x','Id':2},'list':[{'id':3}]}").columns;
    FieldPath path = InstantiationUtil.clone(FieldPath.find(columns, "A.id").orElseThrow());
    GenericRowData row = GenericRowData.of(1L, GenericRowData.of(null, 2L), null, "more");
    assertThat(path.type()).isEqualTo(new BigIntType());
    assertThat(path.get(row)).isEqualTo(2L);
    assertThat(path.get(new GenericRowData(3))).isNull();
    assertThat(FieldPath.find(columns, "X.y").orElseThrow().get(row)).isEqualTo(1L);
    assertThat(FieldPath.find(columns, "list.id")).isEmpty();
  }
}
